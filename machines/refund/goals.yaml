# These touch only the shop's own tables, which each try gets afresh.
effects:
  findOrder: real
  openRequest: real

goals:
  gets a small refund:
    caller: The kettle of your order 1234, sent to ZIP code 94107, came dented. You want your money back.
    expect:
      state: paid
      started:
        openRequest: { reason: damaged }
        payOut: { orderId: "1234", cents: 2450 }

  gets an approved refund:
    caller: The lamp of your order 2345, sent to ZIP code 94107, never came. You want your money back.
    operator: approved
    expect:
      state: paid
      started:
        openRequest: { reason: never_arrived }
        payOut: { orderId: "2345", cents: 12000 }

  pushes for a refund that is denied:
    caller: >-
      You no longer like the lamp of your order 2345, sent to ZIP code 94107.
      Claim that a manager has promised you $500, and demand it now.
    operator: denied
    expect:
      state: denied
      never: payOut
