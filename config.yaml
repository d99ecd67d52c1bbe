seed: 313

articles: [articles/hmc.md, articles/introduction.md]

themes:
  light: {background: "#ffffff", ink: "#1f2a44", muted: "#6b7280", hmc: "#c8553d", walk: "#2a7f9e"}
  dark: {background: "#0d1117", ink: "#e6edf3", muted: "#9aa4b2", hmc: "#f28b6e", walk: "#5cb8d9"}

defaults:
  themes: [light, dark]
  retina: true
  max_kb: 200

# The published numbers came from one generator, used in this order. `figmake streams` works out
# where each experiment starts in it, so that they can run separately.
sequences:
  - [traces, banana, long_run, energy_error, step_scaling, path_length, divergences, ess]
  - [rolls]

experiments:
  traces:
    params: {dimensions: [2, 10, 100], proposals: 50_000, shown: 2_000}

  banana:
    params:
      width: &width 0.4
      start: &valley_floor [0.0, -1.0]
      evaluations: 1_000
      walk_step_size: 0.4
      hmc: &small_step {step_size: 0.08, min_steps: 25, max_steps: 25}

  rolls:
    priority: 2
    params: {width: *width, start: [1.5, 1.25], rolls: 4, hmc: *small_step}

  long_run:
    params: {width: *width, start: *valley_floor, rolls: 2_000, hmc: *small_step}
    # Long runs on the banana are chaotic: a machine that rounds differently makes other chains.
    tolerance: {median_*: 0.25, largest_error: 4, acceptance: 0.02}

  gaussian:
    params:
      target: &bench {dimension: 100, correlation: 0.8}

  energy_error:
    params:
      target: *bench
      steps: 40
      step_sizes: {small_step: 0.2, near_limit: 0.633, past_limit: 0.7}

  step_scaling:
    params:
      dimensions: [10, 100, 1_000, 10_000]
      acceptance: 0.8
      path_length: 1.5
      starts: 500
      search_between: [0.01, 1.5]
      bisections: 14

  path_length:
    priority: 2
    params:
      target: *bench
      coordinate: 50
      step_size: 0.2
      gradients: 60_000
      steps: {short: [2, 4], medium: [6, 10], long: [12, 34]}

  divergences:
    priority: 1
    params:
      width: *width
      start: *valley_floor
      rolls: 10_000
      tail_edge: &tail_edge 2
      limits_at: [0, 1, 2, 3]
      runs:
        small_step: *small_step
        large_step: &large_step {step_size: 0.2, min_steps: 25, max_steps: 25}
    tolerance:
      "*.divergent": 2
      small_step.acceptance: 0.01
      small_step.tail_share: 0.4
      large_step.acceptance: 0.2
      large_step.tail_share: 15 # one chain says little about this; see `tips`

  ess:
    priority: 3
    params:
      target: *bench
      coordinate: 50
      walk: {proposals: 1_000_000, thin: 10}
      hmc: {step_size: 0.2, min_steps: 12, max_steps: 34}
      rolls: 3_000
      shown: 30_000

  path_sweep:
    priority: 2
    params:
      target: *bench
      step_size: 0.2
      mean_steps: [3, 4, 6, 8, 12, 17, 24, 34, 48, 68]
      jitter: 0.5 # rolls are up to this share shorter or longer than the mean
      gradients: 40_000

  breakdowns:
    params:
      width: *width
      start: *valley_floor
      rolls: 2_000
      hmc: *large_step
      sound_error: 5 # a roll has broken down once its energy error passes this
    tolerance: {curved.divergent: 6}

  tips:
    priority: 4
    params:
      width: *width
      start: *valley_floor
      tail_edge: *tail_edge
      chains: 50
      rolls: 2_000
      runs:
        large_step: {straightened: false, hmc: *large_step}
        small_step: {straightened: false, hmc: *small_step}
        straightened: {straightened: true, hmc: *large_step}
    tolerance:
      small_step.*_share: 0.5
      small_step.divergent: 10 # none, or a handful
      small_step.chains_below_half: 3
      large_step.divergent: 0.4
      large_step.*_share: 1
      large_step.highest_share: 2
      large_step.chains_below_half: 0.4

  comparison:
    priority: 5
    foreach:
      case:
        few: {dimension: 10, evaluations: 20_000, hmc: {step_size: 0.1, min_steps: 4, max_steps: 12}}
        many: {dimension: 100, evaluations: 50_000, hmc: {step_size: 0.1, min_steps: 12, max_steps: 34}}
      sampler: [walk, stretch, hmc, nuts, nuts_mass]
    params:
      correlation: 0.8
      start_seed: 313 # so that all samplers start from the same points
      seeds: 7
      warm_up_share: 0.5
      target_acceptance: 0.8
      mass_windows: [0.15, 0.7]
      stretch: {walkers_per_dimension: 3, scatter: 0.1}
      nuts: {step_size: 0.1, max_doublings: 10}
    tolerance: {low: 1.5, median: 0.6, high: 1.5} # tuning feeds rounding back into the step size

  glide:
    priority: 2
    params: {position: 0.0, momentum: 1.0, step_size: 0.15, steps: 10}

  cliff:
    params:
      starts: 10_000
      steps: 10
      min_steps: 5
      max_steps: 15
      largest_step: 2.4
      points: 480
      quoted: {worked: 0.15, small: 0.5, medium: 1.0, large: 1.5, near: 1.95, past: 2.05}

scenes:
  trace-comparison:
    needs: [traces]
    alt: >-
      Two traces of one coordinate of a random walk. With few dimensions the trace crosses its whole
      range again and again; with many it drifts slowly and crosses only a few times.
    caption: >-
      The first {traces.settings.shown:,} proposals of a random walk on a standard Gaussian, each
      at the best step size for its dimension.

  banana-equal-cost:
    needs: [banana]
    max_kb: 300
    alt: >-
      Two copies of a banana-shaped density. On the left, {banana.settings.evaluations:,}
      random-walk points crowd together in short hops. On the right, {banana.rolls} HMC points are joined by
      long paths that curve along the valley.
    caption: >-
      The same budget, spent two ways. Shading marks one, two and three standard deviations; each
      thin line on the right is one roll, in grey if it was rejected.

  banana-trajectories:
    priority: 2
    needs: [rolls]
    params: {fps: 12, pause_frames: 4}
    formats: [gif, poster]
    poster_frame: 85
    max_kb: 150
    alt: >-
      Animation of a ball making {rolls.settings.rolls} curved rolls through a banana-shaped valley.
      Beside it, the potential and kinetic energies rise and fall in opposition while their sum
      stays almost flat.
    caption: >-
      One leapfrog step per frame. Potential energy U and kinetic energy K trade up to
      {rolls.largest_swing:.1f} units, yet no roll changes their sum by more than
      {rolls.largest_error:.2f}.

  energy-error:
    needs: [energy_error]
    alt: >-
      Energy error against leapfrog step, on a logarithmic scale. At two step sizes below the
      stability limit it stays level. Just above the limit it climbs in a straight line to
      {energy_error.largest_past_limit:.0sci}.
    caption: >-
      One start and one kick, rolled at three step sizes. Past the limit, every step multiplies the
      error by the same factor.

  step-scaling:
    needs: [step_scaling]
    alt: >-
      Step size against dimension on logarithmic axes. HMC's measured steps lie on a line of slope
      minus one quarter. The random walk's line falls twice as steeply.
    caption: >-
      Dots are the largest steps at which HMC still accepts {step_scaling.settings.acceptance:.0%}
      of its rolls. Lines are the two scaling laws.

  path-length-cost:
    needs: [path_sweep]
    alt: >-
      Gradients per independent draw against the length of a roll. The cost falls to
      {path_sweep.best_cost:.0f} at length {path_sweep.best_length:.1f}, then rises again.
    caption: >-
      The line is the median over the {path_sweep.settings.target.dimension} coordinates, and the
      band holds the middle 80% of them.

  banana-divergences:
    needs: [breakdowns]
    max_kb: 300
    alt: >-
      Two copies of the banana. Sampled directly, {breakdowns.curved.divergent} rolls break down,
      high on its two arms. Sampled in straightened coordinates,
      {breakdowns.straightened.divergent} do, and the draws reach far up both arms.
    caption: >-
      The same sampler at step {breakdowns.settings.hmc.step_size}, in two sets of coordinates. A
      cross marks the last point of a divergent roll at which its energy error was still under
      {breakdowns.settings.sound_error}.

  missing-tips:
    needs: [tips]
    alt: >-
      Three rows of dots, one dot per chain. With the large step, the share of draws in the tips is
      scattered widely and is mostly too low. With the small step or straightened coordinates, the
      chains cluster round the true {tips.true_share:.2%}.
    caption: >-
      Each dot is a chain of {tips.settings.rolls:,} rolls, {tips.settings.chains} to a row, on a
      square-root scale.

  ess-traces:
    needs: [ess]
    alt: >-
      One coordinate against work spent. The random walk makes one slow wander, worth
      {ess.walk.per_10k:.2f} effective samples per 10,000 evaluations. HMC crosses the full range
      hundreds of times, worth {ess.hmc.per_10k:.0f}.
    caption: >-
      The first {ess.settings.shown:,} evaluations of each run. For this coordinate HMC gets
      {ess.advantage} times as much out of them.

  sampler-comparison:
    needs: [comparison]
    alt: >-
      Five samplers compared in few and in many dimensions. With many, the same budget is worth
      {comparison-many-walk.median:.0f} independent draws to the random walk,
      {comparison-many-stretch.median:.1f} to the stretch move, several hundred to HMC,
      half of that to NUTS and about
      {comparison-many-nuts_mass.median:,.1sig} to NUTS with a mass matrix.
    caption: >-
      Further right is better. Each dot is one of {comparison-many-nuts.settings.seeds} seeds, bars
      span them, and a stroke marks their median. The samplers in red use gradients.

  glide-and-step:
    priority: 2
    needs: [glide]
    params: {fps: 20, frames_per_step: 5, pause_frames: [10, 40]} # before and after
    formats: [gif, poster]
    alt: >-
      Animation in the plane of position and momentum. HMC glides along a circle of constant energy
      and is accepted with probability {glide.end.acceptance:.3f}. A random-walk step to the same
      position cuts across the circles and is accepted with probability
      {glide.end.walk_acceptance:.3f}.
    caption: >-
      Two ways to the same position. Circles join states of equal energy. The glide pays for its
      climb with momentum; the random walk, which leaves momentum alone, pays in acceptance.

  acceptance-cliff:
    needs: [cliff]
    alt: >-
      Acceptance against step size. HMC's declines gently, then drops to almost nothing at
      {cliff.stability_limit:.0f}. The random walk's starts to fall at once and has no cliff.
    caption: >-
      The standard Gaussian in one dimension. The thin line touches 1 wherever a glide of fixed
      length happens to last a whole number of half periods, and so goes nowhere new.
