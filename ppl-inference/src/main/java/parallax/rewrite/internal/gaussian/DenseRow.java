package parallax.rewrite.internal.gaussian;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import parallax.graph.ChainRule;
import parallax.graph.Expr;
import parallax.graph.Gradients;
import parallax.graph.Graphs;
import parallax.graph.Indexing;
import parallax.rewrite.internal.analysis.RewriteNotApplicableException;

/**
 * A summand {@code -precision * value^2 / 2} of a log density, whose scalar value is affine in many cells, as in a soft sum-to-zero
 * constraint. In a sparse matrix it would tie all those cells together.
 */
record DenseRow(Expr value, Expr precision) {
    /** A shorter row fills no more than the separators of a planar graph do. */
    private static final int MIN_LENGTH = 30;

    /** Each row costs a substitution in each gradient, and a pass over the cells for each other row. */
    private static final int MAX_COUNT = 8;

    /** The squares of a few dense rows among {@code products}; none if they have too many. */
    static List<Product> findProducts(List<Product> products, List<Expr> variables) {
        LinearForms forms = new LinearForms(variables);
        List<Product> dense = new ArrayList<>();
        try {
            for (Product product : products) {
                if (product.left().equals(product.right())
                        && product.domain().cells() <= MAX_COUNT
                        && forms.findTerms(product.left()).stream()
                                .anyMatch(term -> term.summed().cells() >= MIN_LENGTH)) {
                    dense.add(product);
                }
            }
        } catch (RewriteNotApplicableException notApplicable) {
            return List.of();
        }
        return dense.stream().mapToDouble(product -> product.domain().cells()).sum() <= MAX_COUNT ? dense : List.of();
    }

    /** A row for each cell of a square. */
    static List<DenseRow> split(Product square) {
        Expr cells = Indexing.flatIndex(0, square.domain());
        return IntStream.range(0, square.domain().size())
                .mapToObj(cells::equalTo)
                .map(isCell -> new DenseRow(
                        square.left().onlyWhere(isCell).sum(),
                        square.weight().onlyWhere(isCell).sum().times(-2)))
                .toList();
    }

    /** The coefficients of each variable, which are the same at any origin. */
    List<Expr> computeCoefficients(List<Expr> variables, Map<Expr, Expr> origin) {
        return Graphs.substitute(Gradients.of(value, variables, ChainRule.IEEE), origin);
    }
}
