/** The questions about the state of services and experiments, by the name of their command. */
export const estateQuestions = {};
