"""What a rating's points mean. The ladder shares the scale, and needs no rating library."""

import math

POINTS_PER_MU = 40
# The spread of one performance, as openskill has it by default.
BETA = 25 / 6
# The model grows no surer of anyone than this, and is this sure of a built-in bot. So ratings keep
# moving, and a regular player who is as strong as a bot shows the same number.
SETTLED_SIGMA = 4.0
# Between two settled players, a lead of this many points is odds of e to 1 in a match.
POINTS_PER_LOG_ODDS = POINTS_PER_MU * math.sqrt(2 * (SETTLED_SIGMA**2 + BETA**2))
