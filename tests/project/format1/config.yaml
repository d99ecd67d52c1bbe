seed: 7
articles: [paper.md]
sequences: [[fit]]
scenes:
  line: {needs: [fit], alt: A line}
