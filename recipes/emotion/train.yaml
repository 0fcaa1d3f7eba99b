# The whole rewriter. Run it again to go on from where it stopped.
output_dir: runs/emotion
stages:
  - include: warm-start.yaml
    output_dir: "{output_dir}/warm-start"

  - include: ../../reward_models/scorer/train.yaml
    output_dir: "{output_dir}/scorer"

  # Pushed as hard as the high pairs, a low pair settles on the one word that the scorer finds mildest.
  - &low
    include: rl.yaml
    for_each: [anger-low, fear-low, sadness-low]
    output_dir: "{output_dir}/{style}"
    styles: ["{style}"]
    warm_start: "{output_dir}/warm-start"
    scorer: "{output_dir}/scorer"
    learning_rate: 4.0e-4
    beta: 0.15
    rewards: &low_rewards
      emotion: 1.5
      intensity: 2
      similarity: 1.5
      fluency: 1
      naturalness: {start: 0.05, delay: 10}
      facts: 0.5
      stutter: 1
      padding: 1
      voice: 0.5
      tacked_on: 1
      stock_phrase: 1.5

  # The scorer easily takes mild joy for no emotion.
  - <<: *low
    for_each: [joy-low]
    rewards: {<<: *low_rewards, emotion: 4}

  # Fear-low is still the strongest of the low pairs, and has accuracy to spare.
  - <<: *low
    for_each: [fear-low]
    output_dir: "{output_dir}/fear-lower"
    init_adapter: "{output_dir}/fear-low"
    rewards: {<<: *low_rewards, intensity: 4}
    beta: 0.1
    max_steps: 20
    eval_steps: 20
    seed: 1

  - include: rl.yaml
    for_each: [anger-high, fear-high, joy-high, sadness-high]
    output_dir: "{output_dir}/{style}"
    styles: ["{style}"]
    warm_start: "{output_dir}/warm-start"
    scorer: "{output_dir}/scorer"

  - stage: bundle
    output_dir: "{output_dir}/rewriter"
    shortlist: demos
    runs:
      - "{output_dir}/anger-low"
      - "{output_dir}/anger-high"
      - "{output_dir}/fear-lower"
      - "{output_dir}/fear-high"
      - "{output_dir}/joy-low"
      - "{output_dir}/joy-high"
      - "{output_dir}/sadness-low"
      - "{output_dir}/sadness-high"
