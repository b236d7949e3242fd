/** What a call says for itself. A flow's `lines` replace any of them. */
export const STOCK_LINES = {
  holding: "One moment, please.",
  stillHolding: "I am still working on it.",
  stillThere: "Are you still there?",
  nobodyThere: "I cannot hear you, so I will end the call. Goodbye.",
  tooLong: "This call has reached its time limit. Goodbye.",
  sayAgain: "Sorry, could you say that again?",
  howCanIHelp: "How can I help?",
  missed: "Sorry, I missed that.",
  reconnected: "Sorry, the line dropped for a moment.",
  wrongKey: "That key does nothing here.",
  useKeypad: "I cannot hear you during this step. Please use the keypad.",
  stuck: "Sorry, I am having trouble with that.",
  needsAnswer: "Please answer yes or no.",
  tooSoon: "Please answer once I have finished.",
  unproven: "Sorry, I cannot be sure that you heard that, so I cannot go on.",
  startingOver: "All right, let us start again.",
  cancelled: "All right, I will stop there. Goodbye.",
  notNow: "That is not possible right now.",
  connecting: "I am putting you through.",
  noPerson: "Sorry, I cannot put you through to a person on this line.",
  nobodyFree: "Sorry, I could not reach anyone.",
  unavailable: "Sorry, our system is not answering, and nothing was changed. Please try again.",
  stopping: "Sorry, I must end this call now. Please ring again.",
  broken: "Sorry, something went wrong on our side and I must end this call.",
  parked:
    "Sorry, I cannot tell whether that went through. Please check with us before you try again. Goodbye.",
};

export type Lines = Readonly<typeof STOCK_LINES>;
