package parallax.cca.linear;

import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.cca.FitContext;
import parallax.cca.FitRecord;
import parallax.cca.Outputs;
import parallax.cca.Scores;
import parallax.cca.Table;
import parallax.cca.Views;
import parallax.cca.classical.internal.solve.Solution;
import parallax.numerics.internal.archive.ModelState;

/** A fit of {@link GeneralizedCca}, which also has the latent that all views share. */
public final class GeneralizedFit extends LinearFit {
    private final double[] viewWeights;

    GeneralizedFit(FitContext context, Solution solution, double[] viewWeights) {
        super(context, solution);
        this.viewWeights = viewWeights;
    }

    /** Restores a saved fit. */
    public GeneralizedFit(FitRecord record, ModelState saved) {
        super(record, saved);
        saved.vector("eigenvalues", components()); // Unlike other linear fits, this one needs them all.
        viewWeights = saved.vector("view_weights", record.scalings().size());
    }

    /** Returns the shared latent G, a weighted sum of all views' scores. On the training data G'G = (n - 1)I. */
    public Table sharedLatent(Views data) {
        Scores scores = transform(data);
        DMatrixRMaj sum = new DMatrixRMaj(data.samples(), components());
        for (String view : viewNames()) {
            CommonOps_DDRM.addEquals(
                    sum, viewWeights[indexOf(view)], scores.view(view).toMatrix());
        }
        CommonOps_DDRM.divideCols(sum, eigenvalues());
        return Table.ofComponents("id", data.ids(), sum);
    }

    @Override
    protected void save(ModelState.Builder parameters) {
        super.save(parameters);
        parameters.text("kind", "generalized").vector("view_weights", viewWeights);
    }

    @Override
    protected void addOutputs(Views data, Outputs.Builder outputs) {
        super.addOutputs(data, outputs);
        if (data.size() == viewNames().size()) {
            outputs.table("shared_latent", sharedLatent(data));
        }
    }
}
