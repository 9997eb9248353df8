/** An answer that today's rules give otherwise than a release did. */
export interface Change {
  readonly why: string;
  /** By command, and by node where it takes one: a piece of each difference that `losses` reports. */
  readonly answers: Readonly<Record<string, readonly string[]>>;
}

const CHECKOUT = '.services: {"id":"svc:checkout"';
const CART = '.services: {"id":"svc:cart"';
const CHECKOUT_BROKE = [".counts.broke: 0 became 1", CHECKOUT];

export const CHANGED_ON_PURPOSE: Readonly<Record<string, readonly Change[]>> = {
  "0.2.0": [
    {
      why: "The pass that cleared the break of 'Orders without the cart' asked only /health, so cart and checkout stay broken",
      answers: {
        history: [
          ".counts.failing: 0 became 1",
          ".counts.passing: 9 became 8",
          '.experiments: {"id":"exp:Orders without the cart"',
        ],
        changes: [
          ".counts.broke: 1 became 2",
          ".counts.first_pass: 9 became 8",
          '.changes: {"kind":"first_pass","experiment":"exp:Orders without the cart"',
          '.broke_and_fixed: {"count":1,"latest":[{"kind":"broke","experiment":"exp:Orders without the cart"',
        ],
        dependencies: [".counts.broke: 0 became 1", '{"from":"svc:checkout","to":"svc:cart"'],
        check: [
          ".counts.broke: 1 became 3",
          ".counts.passed: 8 became 7",
          ".finding_counts.failing: 3 became 4",
          CHECKOUT,
        ],
        "coverage-gaps": [CART, CHECKOUT],
        "topology map": [".counts.broke: 1 became 3", ".counts.passed: 8 became 7", CART, CHECKOUT],
        "blast-radius svc:cart": [".counts.broke: 0 became 2", ".counts.passed: 1 became 0", CART, CHECKOUT],
        "blast-radius svc:ledger": [".counts.broke: 1 became 2", CHECKOUT],
        "blast-radius svc:cache": CHECKOUT_BROKE,
        "blast-radius svc:checkout": CHECKOUT_BROKE,
        "blast-radius svc:orders-db": CHECKOUT_BROKE,
      },
    },
    {
      why: "First passes are only counted, unless their kind is asked for",
      answers: { changes: [".count: 10 became 2", '.changes: {"kind":"first_pass"'] },
    },
    {
      why: "Two more broken services and the findings of recommendations take room, so the map's first page ends sooner",
      answers: {
        "topology map": ['.services: {"id":"svc:search"', '.depends_on: ["svc:search","svc:index"]'],
      },
    },
    {
      why: "Checkout was checked only once index had been started again, so it recovered and did not survive",
      answers: {
        dependencies: [
          ".counts.recovered: 0 became 1",
          ".counts.survived: 3 became 1",
          '{"from":"svc:checkout","to":"svc:index"',
        ],
      },
    },
    {
      why: "Nothing had undone the stop of search when the closing hypothesis ran, so it was checked during the fault",
      answers: { dependencies: ['{"from":"svc:checkout","to":"svc:search"'] },
    },
  ],
};
