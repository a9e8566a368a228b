# What synthesis draws from to make its personas differ.
sex: [girl, boy]
home: [in a city flat, on a farm, by the sea, in a mountain village, above a family shop, in a quiet suburb,
  near a railway, beside a river, in a desert town, in a snowy town]
family: [both parents, a mother and a grandmother, a father and an older sister, grandparents, parents and a baby brother,
  a twin and two parents, a large family with cousins, a mother and two older brothers]
temperament: [shy, bold, dreamy, tidy, restless, chatty, stubborn, gentle, cautious, funny, competitive, patient]
