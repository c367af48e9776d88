package subdivision

import "github.com/tubular/tubular/internal/question"

// The values here were tuned for the times that internal/benchmark prints on models of few
// inputs. None can make a proof false.

// cellGap is the relative width at which a bracket is left alone: within the
// tolerance of an exact distance, with room for the witness.
const cellGap = 0.4 * question.Tolerance

// The search for a multiplier stops once it could gain only multiplierTolerance of what the cell lacks.
const multiplierSteps, multiplierGrowth, multiplierTolerance = 40, 3, 0.02

// Turning the cells rounds the weights. That matters once a unit can move by maxTurnedReach.
const maxTurnedReach = 1e5

// No side is cut once it is thinnest of the widest.
const thinnest = 0.01
