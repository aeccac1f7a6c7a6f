package parallax.rewrite.internal.compress;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.graph.Dot;
import parallax.graph.Expr;
import parallax.graph.Functions;
import parallax.graph.Gather;
import parallax.graph.Indexing;
import parallax.graph.Leaf;
import parallax.internal.structure.AffineForm;
import parallax.numerics.internal.statistics.PseudoRows;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Writes values as linear functions of known columns of data, and finds a few pseudo-rows with their moments. */
final class DesignMatrixExtractor {
    /** Bounds both the recursion and the work on a graph that reuses its parts many times. */
    private static final int MAX_NODES = 1000;

    private final Dim row;
    private final Map<Tensor, Expr> placeholders = new LinkedHashMap<>();
    private int width;
    private int widthAsWritten;
    private int nodes;

    DesignMatrixExtractor(Dim row) {
        this.row = row;
    }

    /** The same value over placeholders for the columns, in which it is linear. */
    Expr rewrite(Expr value) throws RewriteNotApplicableException {
        return rewrite(value, Expr.fill(1, Shape.of(row)));
    }

    /** {@code value * weight}, for a known weight. */
    private Expr rewrite(Expr value, Expr weight) throws RewriteNotApplicableException {
        AffineForm form = AffineForm.of(value, node -> node.shape().contains(row));
        nodes += form.nodes().size();
        if (nodes > MAX_NODES) {
            throw new RewriteNotApplicableException("their mean is too long a formula");
        }
        Map<Expr, Expr> terms = new HashMap<>();
        for (Expr node : form.nodes()) {
            if (!(node.op() instanceof Leaf)
                    && !node.op().actsOn().sharedWith(weight.shape()).isScalar()) {
                throw new RewriteNotApplicableException(
                        "their mean mixes rows, by " + node.op().name());
            } else if (form.terms().contains(node)) {
                terms.put(node, rewriteTerm(node, weight));
            }
        }
        Map<Expr, Expr> offsets = new HashMap<>();
        for (Expr offset : form.findOffsets()) {
            offsets.put(offset, offset.times(column(weight)));
        }
        return form.rebuild(terms, offset -> Objects.requireNonNull(offsets.get(offset)), Shape.of(row));
    }

    /** A known factor joins the weight, so that beta * x1 * x2 finds the column x1 * x2. */
    private Expr rewriteTerm(Expr term, Expr weight) throws RewriteNotApplicableException {
        if (term.isConstant()) {
            return column(term.times(weight));
        } else if (term.op() instanceof Leaf) {
            throw new RewriteNotApplicableException("\"" + term.op().name() + "\" has an unknown for each of them");
        } else if (term.op() instanceof Gather gather
                && term.args().size() == 2
                && !term.arg(0).shape().contains(row)
                && term.arg(1).isConstant()) {
            return groupEffects(term.arg(0), gather.dims().get(0), term.arg(1), weight);
        }
        int unknown = AffineForm.findLinearArgument(term, arg -> !arg.isConstant());
        if (unknown >= 0 && (term.is(Functions.MULTIPLY) || term.op() instanceof Dot)) {
            return rewrite(term.arg(unknown), weight.times(term.arg(1 - unknown)))
                    .sum(term.op().actsOn());
        } else if (unknown >= 0 && term.is(Functions.DIVIDE)) {
            return rewrite(term.arg(0), weight.dividedBy(term.arg(1)));
        }
        throw new RewriteNotApplicableException(
                "their mean is not linear in the data: it applies " + term.op().name());
    }

    /** Picking each row's group is a product with a column of indicators per group. */
    private Expr groupEffects(Expr effects, Dim group, Expr membership, Expr weight)
            throws RewriteNotApplicableException {
        if ((double) group.size() * group.size() > row.size() * (widthAsWritten + 4.0)) {
            throw new RewriteNotApplicableException(
                    "\"" + group.name() + "\" has too many groups for moments to be cheaper");
        }
        Dim indicator =
                Indexing.spare(group, membership.shape().with(effects.shape()).with(weight.shape()));
        int before = widthAsWritten;
        Expr indicators = column(membership.equalTo(Expr.index(indicator)).times(weight));
        widthAsWritten = before + 2;
        return indicators.dot(effects.rename(group, indicator), indicator);
    }

    private Expr column(Expr known) throws RewriteNotApplicableException {
        Shape others = known.shape().without(row);
        if (width + others.cells() + 1 >= row.size()) {
            throw new RewriteNotApplicableException(
                    "there are too few of them, against their columns, for moments to be cheaper");
        }
        Tensor values = known.value().arranged(Shape.of(row).with(others));
        widthAsWritten += others.size();
        return placeholders.computeIfAbsent(values, first -> {
            width += others.size();
            return Expr.variable("column", values.shape());
        });
    }

    /** The dimension of the pseudo-rows that replace the data, if they are cheaper. */
    Dim createPseudoRows() throws RewriteNotApplicableException {
        if ((width + 1.0) * width > 0.75 * row.size() * widthAsWritten) {
            throw new RewriteNotApplicableException(
                    "there are too few of them, against their columns, for moments to be cheaper");
        }
        return Dim.of(row.name() + " equivalent", width + 1);
    }

    /** Each placeholder's values on the pseudo-rows. */
    Map<Expr, Expr> valuesAlong(Dim fewer) throws RewriteNotApplicableException {
        DMatrixRMaj data = new DMatrixRMaj(row.size(), width);
        int start = 0;
        for (Tensor values : placeholders.keySet()) {
            if (values.find(cell -> !Double.isFinite(cell)) >= 0) {
                throw new RewriteNotApplicableException("a covariate is missing or infinite");
            }
            CommonOps_DDRM.insert(values.toMatrix(Shape.of(row)), data, 0, start);
            start += values.size() / row.size();
        }
        Dim column = Dim.of("column", width);
        Expr all = Expr.of(Tensor.wrap(Shape.of(fewer, column), PseudoRows.compress(data).data));
        Map<Expr, Expr> replacements = new HashMap<>();
        start = 0;
        for (Expr placeholder : placeholders.values()) {
            Shape others = placeholder.shape().without(row);
            replacements.put(placeholder, all.take(column, Indexing.flatIndex(start, others)));
            start += others.size();
        }
        return replacements;
    }
}
