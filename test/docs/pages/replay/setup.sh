RUN=$(ringfence call bank --press 123456 --press 4321 --press 1 --press 40# --press 1 --press 1 --json | node -p 'JSON.parse(fs.readFileSync(0)).runId')
export RUN
cp -RL ../machines/bank my-bank
sed 's/CONFIRM: "terms"/CONFIRM: "fee"/; s/ terms: {/ fee: {/' ../machines/bank/flow.ts > my-bank/flow.ts
