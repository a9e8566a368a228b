# Public data sets. None is committed here. Hashes are git's (`git hash-object FILE`).
shape:
  credit: Zhao, Yu, Yuan, He and Wen (SHAPE); the graph and 100 problems
  licence: academic research
  url: &shape https://raw.githubusercontent.com/MAPS-research/SHaPE/903f2ec86bfc9da42d691977679dccd3cf100123/data
  folder: shape
  files:
    adjacency_matrix_knowledge_graph.csv: 9bf12ea14723558a61755172f41cac0bd83f940b
    LinearAlgebra_hard_random100_1.json: 8c32feb37950532b3750802af5cf668c65a89b4a
shape-full:
  credit: Zhao, Yu, Yuan, He and Wen (SHAPE); all 1,786 problems
  licence: academic research
  url: *shape
  folder: shape
  files:
    LinearAlgebra_hard_ds_steps_parallel.json: f044b720608d1267803684e053f3c0e25ef4a9d1
childeval:
  credit: Luo et al. (ChildEval); 100 records
  licence: none stated
  url: &childeval https://raw.githubusercontent.com/ziyanluo/ChildEval/73e0c3e03b1a858b959949fd5c2feaff29a9c033/data
  folder: childeval
  files:
    examples.json: b96fbcd83986c9eaee051c89cd4a2f0c730571b0
childeval-full:
  credit: Luo et al. (ChildEval); the whole release
  licence: none stated
  url: *childeval
  folder: childeval
  files:
    bilingual_child_dataset_clean_part_00.json: 417abc6e8e8ee9ff65469d5cb3e44a294754aa1e
    bilingual_child_dataset_clean_part_01.json: a580222998cee4c65cd9bd7fb04f3a450c962890
    bilingual_child_dataset_clean_part_02.json: 6c648e49a4b549f748ae516983ee489ab6b7b8a9
    bilingual_child_dataset_clean_part_03.json: 5c0a7e66e641641243a244110c4944dd8fc54ba6
    bilingual_child_dataset_clean_part_04.json: 8280971260ab57f8440cfe0517cc7f440391fe9f
    bilingual_child_dataset_clean_part_05.json: ba504be170a5c1a79ff446b56d564a22ee22cdab
mrbench:
  credit: labelled by the annotators of Maurya et al. (MRBench)
  licence: CC BY-SA 4.0
  url: https://raw.githubusercontent.com/kaushal0494/UnifyingAITutorEvaluation/bbef521ddb875f2cc8a5ee798f4066965a7cfd8a/MRBench
  folder: mrbench
  files:
    MRBench_V2.json: 0aadc2a79a91f73d26adadd55d0c38613aee31d9
prefeval:
  credit: Zhao et al. (PrefEval); the options of 10 of its 20 topics
  licence: CC BY-NC 4.0
  url: https://raw.githubusercontent.com/amazon-science/PrefEval/50795054b5ff5f418d2b768a331d71e480f93331/benchmark_dataset/mcq_options
  folder: prefeval
  files:
    education_learning_styles.json: f448881b2eda43b4e35d4c50c702c87e0a2647e0
    entertain_games.json: 1261c21edb8555e79d34eb14ea931ebcd981a293
    entertain_shows.json: 0af84313c67dac6353e7369f3d0cf9a613dd2030
    lifestyle_beauty.json: 70134287e9bcc1bf3a8a6677ec2ec9b8650fd022
    lifestyle_fit.json: 8dc2e628210d1b0ed5957c2bbd92b45314b3c241
    pet_ownership.json: 406631a49589cdd5056dc3daf9e893ce7c6e5b14
    shop_fashion.json: 875c326a2fe7b104377818bd49b1be0641b98bb0
    shop_motors.json: 4cbdf84a07ef2255d6563bc0dfae8055210fddc1
    travel_activities.json: d98b2c4b6b92d638b3dc316691b9f611f8bb71f9
    travel_restaurant.json: 5be1726102cd41ed656db9b00e065ae4d5010ec1
oatutor:
  credit: Pardos et al. (OATutor), from OpenStax; the book Elementary Algebra
  licence: CC BY 4.0
  url: https://github.com/CAHLR/OATutor-Content/archive/c26295e063749a6f481fb2a3000d6b302e0d149b.tar.gz
  folder: oatutor
  book: Elementary Algebra
  files:  # the hash is `tutorlab.io.oatutor.book_hash`
    content.tar.gz: b324deb0faee09de7f515d25781ee0181b607ebb56f223af686cfb126fa4bdd9
