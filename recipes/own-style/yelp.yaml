# classifier.yaml for Yelp's sentiment, where a rewrite swaps words and adds none, so that cues are ignored.
output_dir: runs/yelp
stages:
  - include: warm-start.yaml
    output_dir: "{output_dir}/warm-start"
    dataset: yelp-styles
    found_cues: 0

  - include: rl.yaml
    output_dir: "{output_dir}/rewriter"
    warm_start: "{output_dir}/warm-start"
    dataset: yelp-styles
    styles: [negative, positive]
    scorer: distilbert/distilbert-base-uncased-finetuned-sst-2-english
    may_negate: true
    rewards: {emotion: 1.25, similarity: 4, fluency: 1, facts: 0.5, stutter: 1, padding: 1, stock_phrase: 1.5}
    beta: 0.05
    max_steps: 140
    eval_steps: 140
