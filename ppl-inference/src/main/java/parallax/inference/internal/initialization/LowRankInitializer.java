package parallax.inference.internal.initialization;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.commons.rng.UniformRandomProvider;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.density.FactorGraph;
import parallax.density.UnconstrainedParameter;
import parallax.graph.Expr;
import parallax.internal.structure.BilinearForm;
import parallax.model.Site;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Svd;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Starts the scores and loadings of a product at a truncated SVD of the standardised data, or of a random projection of it. */
public final class LowRankInitializer {
    /** How far starts spread around the SVD, relative to the size of a value. */
    private static final double INITIAL_RADIUS = 0.3;

    private final BilinearForm product;

    /** The standardised tables, side by side. */
    private final DMatrixRMaj joined;

    private final List<Expr> featureScales;
    private final int rank;

    public LowRankInitializer(BilinearForm product) {
        this.product = product;
        Dim row = product.row();
        List<DMatrixRMaj> standardised = new ArrayList<>();
        for (BilinearForm.Table table : product.tables()) {
            Expr deviations = product.deviations(table.data());
            Expr sd = deviations.square().mean(row).sqrt();
            standardised.add(deviations.dividedBy(sd).onlyWhere(sd).value().toMatrix(Shape.of(row)));
        }
        joined = CommonOps_DDRM.concatColumnsMulti(standardised.toArray(new DMatrixRMaj[0]));
        featureScales = product.tables().stream().map(product::featureScales).toList();
        rank = Math.min(product.factor().size(), Math.min(joined.numRows, joined.numCols));
    }

    BilinearForm getProduct() {
        return product;
    }

    /** Starts them at the principal components, which miss no strong factor. */
    public void startAtSvd(FactorGraph joint) {
        if (rank > 0) {
            startAt(joint, Svd.top(joined, rank));
        }
    }

    /**
     * Takes random combinations of the features as scores, and regresses the data on them. Independent random cells would also leave the balance
     * between scores and loadings wrong, which an optimiser takes thousands of gradients to correct.
     */
    public void startInRandomDirections(FactorGraph joint, UniformRandomProvider random) {
        if (rank > 0) {
            DMatrixRMaj weights = new DMatrixRMaj(joined.numCols, rank);
            Arrays.setAll(weights.data, cell -> random.nextDouble(-1, 1));
            DMatrixRMaj basis = Svd.of(Products.times(joined, weights)).u();
            Svd projection = Svd.of(Products.transposeTimes(basis, joined));
            startAt(joint, new Svd(Products.times(basis, projection.u()), projection.values(), projection.v()));
        }
    }

    private void startAt(FactorGraph joint, Svd svd) {
        double root = Math.sqrt(product.row().size());
        setStart(joint, product.scores(), (i, k) -> svd.u().get(i, k) * root, Expr.of(1));
        int first = 0;
        for (int index = 0; index < featureScales.size(); index++) {
            BilinearForm.Table table = product.tables().get(index);
            int offset = first;
            setStart(
                    joint,
                    table.loadings(),
                    (j, k) -> svd.v().get(offset + j, k) * svd.values()[k] / root,
                    featureScales.get(index));
            first += table.loadings().shape().without(product.factor()).size();
        }
    }

    /** Does nothing to a site that a rewrite removed or changed. */
    private void setStart(
            FactorGraph joint, Site.Latent site, BiFunction<Integer, Integer, Double> entry, Expr scales) {
        int k = product.factor().size();
        for (UnconstrainedParameter unknown : joint.unknowns()) {
            if (unknown.site().equals(site) && unknown.isPlain()) {
                Tensor cells = Tensor.generate(
                        site.shape().without(product.factor()).with(product.factor()),
                        cell -> cell % k < rank ? entry.apply(cell / k, cell % k) : 0);
                joint.update(unknown.startingAt(Expr.of(cells).times(scales), scales.times(INITIAL_RADIUS)));
            }
        }
    }
}
