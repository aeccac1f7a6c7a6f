package parallax.cca;

import java.util.Map;

/** A fitted generative model, x = W z + mean + noise, whose {@link #weights} are W in the data's units. */
public abstract class LatentModel extends FittedModel {
    /** Creates a model from {@link FitContext#finish}. */
    protected LatentModel(FitRecord record) {
        super(record);
    }

    /** Returns the mean of z for each sample, given all of its data. */
    public abstract Table jointScores(Views data);

    /** Returns the mean over samples of the marginal log density, in the data's units. */
    public abstract double logLikelihood(Views data);

    /** Returns each feature's noise variance in the data's units, in one column named "variance". */
    public abstract Table noiseVariances(String view);

    /** Returns the kind of a view's data in lower case: "gaussian", "bernoulli" or "poisson". */
    public String getLikelihoodName(String view) {
        return "gaussian";
    }

    /** Returns whether any rotation of the components is the same model, so that two fits must be rotated to compare. */
    public boolean isRotationFree() {
        return true;
    }

    /** Returns whether the {@link #jointScores} of one view are that view's own scores, which then need not be computed again. */
    protected boolean scoresOneViewAsJoint() {
        return false;
    }

    @Override
    public Scores transform(Views data) {
        if (data.size() == 1 && scoresOneViewAsJoint() && data.absences().isEmpty()) {
            Table scores = jointScores(data);
            return new Scores(Map.of(data.get(0).name(), scores), scores);
        }
        return new Scores(super.transform(data).byView(), jointScores(data));
    }

    @Override
    protected void addOutputs(Views data, Outputs.Builder outputs) {
        for (String view : viewNames()) {
            outputs.table("noise_" + view, noiseVariances(view));
        }
        outputs.figure("log_likelihood", logLikelihood(data));
    }
}
