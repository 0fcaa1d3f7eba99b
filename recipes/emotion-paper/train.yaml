# The emotion paper's own method, with its full settings and Table 6's weights. It needs days of a GPU.
output_dir: runs/emotion-paper
stages:
  - include: paraphrase.yaml
    output_dir: "{output_dir}/warm-start"

  - stage: distant
    output_dir: "{output_dir}/distant"

  - &rl
    include: rl.yaml
    dataset: "{output_dir}/distant/train.jsonl"
    warm_start: "{output_dir}/warm-start"
    output_dir: "{output_dir}/anger-high"
    styles: [anger-high]
    rewards:
      <<: &fixed {similarity: 0.75, fluency: 0.75, naturalness: {start: 1, delay: 200}}
      emotion: {start: 1.5, end: 0.1}
      intensity: {start: 1, end: 2.5}

  - <<: *rl
    output_dir: "{output_dir}/anger-low"
    styles: [anger-low]
    rewards:
      <<: *fixed
      emotion: {start: 1.5, end: 0.5}
      intensity: {start: 0.1, end: 2}

  - <<: *rl
    output_dir: "{output_dir}/fear-high"
    styles: [fear-high]
    rewards:
      <<: *fixed
      emotion: {start: 1, end: 0.5}
      intensity: {start: 0.1, end: 1.5}

  - <<: *rl
    output_dir: "{output_dir}/fear-low"
    styles: [fear-low]
    rewards:
      <<: *fixed
      emotion: {start: 1.5, end: 0.5}
      intensity: {start: 0.1, end: 2.5}

  - <<: *rl
    output_dir: "{output_dir}/joy-high"
    styles: [joy-high]
    rewards:
      <<: *fixed
      emotion: {start: 1.5, end: 0.1}
      intensity: {start: 1, end: 2.5}

  - <<: *rl
    output_dir: "{output_dir}/joy-low"
    styles: [joy-low]
    rewards:
      <<: *fixed
      emotion: {start: 1.5, end: 0.5}
      intensity: {start: 0.1, end: 2}

  - <<: *rl
    output_dir: "{output_dir}/sadness-high"
    styles: [sadness-high]
    rewards:
      <<: *fixed
      emotion: {start: 1.5, end: 0.1}
      intensity: {start: 1, end: 2.5}

  - <<: *rl
    output_dir: "{output_dir}/sadness-low"
    styles: [sadness-low]
    rewards:
      <<: *fixed
      emotion: {start: 2, end: 0.5}
      intensity: {start: 0.1, end: 3}
