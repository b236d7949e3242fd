name: survey
title: Maple School
intro: This is Maple School, with a short survey about chocolate.
demo:
  To answer: Say a choice, or press 1, 2 or 3

questions:
  - text: Which is your favourite chocolate bar?
    choices: [Peanut Mountain, Velvet Moon, Walnut Crunch]
  - text: That one has nuts. Should the school allow nuts?
    choices: [Everywhere, Only outside, Not at school]
  - text: What is a fair price for a bar?
    choices:
      - { text: Fifty cents, phrases: [50 cents] }
      - { text: One dollar, phrases: [a dollar, 1 dollar, $1, $1.00] }
      - { text: Two dollars, phrases: [2 dollars, $2, $2.00] }

rules:
  # Velvet Moon has no nuts.
  - Q1 = C2 => SKIP TO Q3
