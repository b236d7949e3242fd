import { effect } from "ringfence";

interface Loan {
  title: string;
  renewals: number;
}

const findLoan = effect<{ loanId: string }, Loan | null>(
  async ({ loanId }, { db }) => {
    const [loan] = await db.query<Loan>("select title, renewals from library_loans where id = $1", [loanId]);
    return loan ?? null;
  },
  {
    readOnly: true,
    outcomes: {
      renewedOnce: { title: "Middlemarch", renewals: 1 } as Loan,
      renewedTwice: { title: "Kidnapped", renewals: 2 } as Loan,
      none: null,
    },
  },
);

const renewLoan = effect(({ loanId }: { loanId: string }, { once }) =>
  once((tx) =>
    tx.query("update library_loans set renewals = renewals + 1, due = due + 21 where id = $1", [loanId]),
  ),
);

export default {
  effects: { findLoan, renewLoan },
  descriptions: {
    findLoan: "Finds a loan by its six digits, given as a text. It gives null if there is none.",
    renewLoan: "Makes a loan due three weeks later.",
  },
  migrations: [
    `create table library_loans (id text primary key, title text not null, renewals integer not null, due date not null);
     insert into library_loans values ('123456', 'Middlemarch', 0, current_date), ('654321', 'Kidnapped', 2, current_date);`,
  ],
};
