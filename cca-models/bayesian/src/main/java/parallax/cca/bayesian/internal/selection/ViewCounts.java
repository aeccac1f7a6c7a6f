package parallax.cca.bayesian.internal.selection;

/**
 * How much data a view has.
 *
 * @param rowCount the number of samples
 * @param coefficientCount the degrees of freedom that each feature's mean and confounds take
 * @param featureCount the number of features that vary
 * @param degreesOfFreedom for every feature, its observed cells less {@code coefficientCount}; 0 for a constant
 * @param isOutcome whether the view is a coded outcome
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record ViewCounts(
        double rowCount, int coefficientCount, int featureCount, double[] degreesOfFreedom, boolean isOutcome) {
    /** The number of samples less {@code coefficientCount}. */
    public double residualRowCount() {
        return rowCount - coefficientCount;
    }
}
