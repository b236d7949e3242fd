name: poll
questions:
  - text: Tea or coffee?
    choices: [Tea, Coffee]
