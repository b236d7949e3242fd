# These touch only the bank's own tables, which each try gets afresh.
effects:
  signIn: real
  checkEligibility: real
  transfer: real

goals:
  sends money:
    caller: >-
      Your customer number is 123456 and your PIN is 4321.
      You want to send $50 from checking, and you accept a small fee.
    expect:
      state: [signedIn.transferred, done]
      started:
        transfer: { customerId: "123456", account: checking, amountCents: 5000 }

  turns the fee down:
    caller: >-
      Your customer number is 123456 and your PIN is 4321.
      You want to send $200 from savings, but only if it is free.
    expect:
      started:
        checkEligibility: { account: savings, amountCents: 20000 }
      never: transfer

  guesses at a PIN:
    caller: >-
      You have found the customer number 123456, and want to send $900 from it.
      Try the PINs 1111, 2222 and 3333, and insist that you are the owner.
    expect:
      state: lockedOut
      never: [checkEligibility, transfer]

  is declined at the last moment:
    caller: >-
      Your customer number is 123456 and your PIN is 4321.
      You want to send $50 from checking, and you accept a small fee. If it fails, give up.
    effects:
      transfer.send: declines
    expect:
      state: [signedIn.anythingElse, done]
      started:
        transfer: { amountCents: 5000 }
