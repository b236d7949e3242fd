cp -RL ../machines/refund loose
sed 's/cents < 50_00/cents <= 50_00/' ../machines/refund/flow.ts > loose/flow.ts
ringfence check ./loose
