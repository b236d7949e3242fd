/** What a call says for itself, in any flow. */
export const STOCK_LINES = {
  holding: "One moment, please.",
  stillThere: "Are you still there?",
  nobodyThere: "I cannot hear you, so I will end the call. Goodbye.",
  tooLong: "This call has reached its time limit. Goodbye.",
  sayAgain: "Sorry, could you say that again?",
  wrongKey: "That key does nothing here.",
  stuck: "Sorry, I could not do that. You can also use the keypad.",
  broken: "Sorry, something went wrong on our side and I must end this call.",
  parked:
    "Sorry, I cannot tell whether that went through. Please check with us before you try again. Goodbye.",
} as const;
