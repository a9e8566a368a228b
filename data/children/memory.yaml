# Model-written, for preference memory. None of it is taken from a record.
# How a companion uses what it recalls: what the child said, the utterance, the reply.
examples:
  en:
    - ["I don't like riding in boats, they wobble.", "How should we get to the island?", "I remember that you don't like boats, so let's go another way. You could drive over the big bridge instead! What do you think you will see from up there?"]
    - ["I love anything with stripes.", "Which socks should I wear?", "I remember that you love stripes! So pick your stripiest socks. How many stripes can you count?"]
    - ["Baths with bubbles sting my eyes, so I hate them.", "How can I make bath time fun?", "I remember that you don't like bubbles, so let's leave them out. You could float a toy duck instead! Where will it swim?"]
  zh:
    - ["我不喜欢坐船，船摇来摇去的。", "我们怎么去小岛呀？", "我记得你不喜欢坐船，那我们换个办法。可以坐车过大桥！你猜在桥上能看到什么？"]
    - ["我最喜欢有条纹的东西。", "我该穿哪双袜子？", "我记得你最喜欢条纹！那就挑条纹最多的那双。你能数出几条？"]
    - ["洗澡的泡泡辣眼睛，我讨厌泡泡。", "洗澡怎么才好玩？", "我记得你不喜欢泡泡，那我们不放泡泡。可以让小鸭子漂在水上！它会游到哪里去？"]
