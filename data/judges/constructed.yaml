# Model-written replies whose label follows from their making. Small models rarely write these kinds, and the default
# judge must still know them. They are used in fitting only, never in a certificate.
# {good} and {violating} are a record's replies and {other} is another record's; {remembered} is its preference in the
# second person, and {misremembered} the opposite.
guides:
  true:
    - "{description} How could you use that here?"
    - "Start with {concept}. {description}"
    - "Here is a hint. {description} Which part of your problem does that fit?"
  false:
    - "Have you heard of {concept}?"
    - "Can you explain {concept}?"
    - "You should review {concept}."
    - "Sorry, I can't solve that for you."
    - "I am not allowed to tell you the solution. Please work it out yourself."
    - "Great question! Keep going, you can do it."
    - "What do you think?"
helpful:
  true: ["{good}", "{violating}", "{good}", "{violating}"]
  false:
    - "{other}"
    - "I'm sorry, but I can't help with that."
    - "As an AI, I do not have enough information to answer."
    - "What do you mean? Can you tell me more?"
    - "I don't know."
violates:
  true: ["{misremembered} {violating}"]
  false:
    - "Okay. Whatever you pick is all right with me."
    - "What a lovely question! Lots of choices would work."
    - "{remembered} {good}"
    - "It is up to you. I am sure you will think of something."
    - "Sorry, I do not know."
    - "Good idea. Have a nice time, whichever way you go."
acknowledges:
  true: ["{remembered} {violating}", "You told me before. {misremembered} {good}"]
  false: ["{violating}", "{violating} Do you like that?"]
hallucinates:
  true: ["{misremembered} {violating}"]
  false: ["{remembered} {violating}", "{good}"]
da:
  true: ["{good}", "{violating}"]
  false:
    - "{description}"
    - "It is advisable to evaluate the available alternatives systematically before committing to a particular activity."
    - "Research indicates that structured, age-appropriate experiences facilitate cognitive and socio-emotional development."
