/** What a draft leaves to its reader: variables without a default, and things to see to. */
export class Todo {
  readonly #variables = new Map<string, string>();
  /** Those that only the commands use, and not the file. */
  readonly #shellVariables = new Map<string, string>();
  readonly #tasks: string[] = [];
  readonly #refer: (name: string) => string;

  /** `refer` gives the text that stands for a variable in the tool's own syntax. */
  constructor(refer: (name: string) => string) {
    this.#refer = refer;
  }

  /** Declares a variable, and gives the reference to it. */
  variable(name: string, meaning: string): string {
    this.#variables.set(name, meaning);
    return this.#refer(name);
  }

  /** Declares a variable that only the commands use, and gives a shell's reference to it. */
  shellVariable(name: string, meaning: string): string {
    this.#shellVariables.set(name, meaning);
    return `"$${envName(name)}"`;
  }

  add(task: string): void {
    this.#tasks.push(task);
  }

  get variables(): string[] {
    return [...this.#variables.keys()];
  }

  get lines(): string[] {
    const declared = [...this.#variables, ...this.#shellVariables];
    return [...declared.map(([name, meaning]) => `Export ${envName(name)}: ${meaning}.`), ...this.#tasks];
  }

  /** Entries for a `configuration`, which Tumult and Chaos Toolkit write alike. Undefined without a variable. */
  get configuration(): Record<string, { type: "env"; key: string }> | undefined {
    const entries = this.variables.map((name) => [name, { type: "env", key: envName(name) }] as const);
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }

  /**
   * Commands that each wait for the one before, and that never start with a variable unset or empty: an empty selector
   * matches everything. The variables are exported, since to envsubst one that was only set is empty.
   */
  script(...commands: readonly string[]): string {
    const names = [...this.#variables.keys(), ...this.#shellVariables.keys()].map(envName);
    const guard = `export ${names.map((name) => `${name}="\${${name}:?}"`).join(" ")}`;
    return [...(names.length > 0 ? [guard] : []), ...commands].join(" &&\n");
  }

  /** A journal keeps references as they are written, so `ingest` must be told what they stood for. */
  get ingestFlags(): string {
    return this.variables.map((name) => ` --var ${name}="$${envName(name)}"`).join("");
  }
}

/** With a prefix, so that a `NAMESPACE` which the shell happens to have is no default. */
export function envName(variable: string): string {
  return `DRAFT_${variable.toUpperCase()}`;
}
