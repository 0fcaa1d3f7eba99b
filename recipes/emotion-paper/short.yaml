# The emotion paper's own method for a high and a low pair, scaled to about 40 minutes a pair on two CPU cores.
output_dir: runs/emotion-paper-short
stages:
  - include: paraphrase.yaml
    output_dir: "{output_dir}/warm-start"
    max_steps: 120

  - stage: distant
    output_dir: "{output_dir}/distant"
    max_rows: 8000

  - &rl
    include: short-rl.yaml
    dataset: "{output_dir}/distant/train.jsonl"
    warm_start: "{output_dir}/warm-start"
    output_dir: "{output_dir}/joy-high"
    styles: [joy-high]
    rewards:
      <<: &fixed {similarity: 0.75, fluency: 0.75, naturalness: {start: 1, delay: 20}}
      emotion: {start: 1.5, end: 0.1}
      intensity: {start: 1, end: 2.5}

  - <<: *rl
    output_dir: "{output_dir}/anger-low"
    styles: [anger-low]
    rewards:
      <<: *fixed
      emotion: {start: 1.5, end: 0.5}
      intensity: {start: 0.1, end: 2}
