package parallax.inference.meanfield.internal.elbo;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import parallax.inference.internal.conjugacy.Atom;
import parallax.inference.internal.conjugacy.Monomial.Axis;
import parallax.inference.internal.conjugacy.Monomial.Use;
import parallax.inference.internal.einsum.DenseArray;
import parallax.inference.internal.family.GaussianFactor;
import parallax.inference.internal.family.GaussianFamily;
import parallax.inference.internal.family.Node;
import parallax.inference.internal.family.Statistic;
import parallax.inference.internal.family.VariationalPosterior;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.blas.LazyMatrix;
import parallax.numerics.internal.blas.LazyMatrix.Block;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.linalg.Matrices;
import parallax.numerics.internal.statistics.PseudoRows;
import parallax.tensor.Dim;

/**
 * Replaces the rows of complete Gaussian data by a few with the same second moments. The means of Gaussian row latents
 * are linear in a row's data and their covariance is shared, so every sum over rows is one of those moments. Any dimension
 * can play the rows: in a wide table the features do, with their loadings as the latents.
 */
public final class Compression {
    /** Forming the moments costs as much as this many columns in every pass over the rows of a typical fit. */
    private static final int MAX_COLUMNS_PER_LATENT = 200;

    private static final double RANK_TOLERANCE = 1e-15;

    private final Elbo elbo;
    private final Dim row;
    private final List<Node> latents;
    private final Set<Table> tables = new LinkedHashSet<>();
    private final DenseArray ones;

    /** Known numbers whose first axis, or else whose last, runs along the rows. */
    private record Table(DenseArray array, int rows, boolean rowsFirst) implements LazyMatrix {
        @Override
        public int columns() {
            return array.cells.length / rows;
        }

        @Override
        public void copy(Block block, DMatrixRMaj out, int outColumn) {
            if (rowsFirst) {
                LazyMatrix.of(array.asMatrix(rows, columns())).copy(block, out, outColumn);
                return;
            }
            for (int j = 0; j < block.columns(); j++) {
                int first = (block.column() + j) * rows + block.row();
                for (int i = 0; i < block.rows(); i++) {
                    out.data[i * out.numCols + outColumn + j] = array.cells[first + i];
                }
            }
        }

        DMatrixRMaj times(DMatrixRMaj right) {
            DMatrixRMaj product = new DMatrixRMaj(rows, right.numCols);
            DMatrixRMaj stored = rowsFirst ? array.asMatrix(rows, columns()) : array.asMatrix(columns(), rows);
            Products.multiply(stored, !rowsFirst, right, false, product);
            return product;
        }

        /** An array laid out as this one, from a matrix with a row for each of its columns. */
        DenseArray like(DMatrixRMaj byColumn) {
            int[] sizes = array.sizes.clone();
            sizes[rowsFirst ? 0 : sizes.length - 1] = byColumn.numCols;
            return DenseArray.known(sizes, rowsFirst ? CommonOps_DDRM.transpose(byColumn, null).data : byColumn.data);
        }
    }

    /**
     * The same bound on equivalent rows.
     *
     * @param onOwnRows takes variational factors of that bound's nodes to the real rows
     */
    public record Compressed(Elbo elbo, int rows, UnaryOperator<VariationalPosterior> onOwnRows) {
        /** The bound as it is. */
        public static Compressed of(Elbo elbo) {
            return new Compressed(elbo, 0, UnaryOperator.identity());
        }

        /** This compression followed by the {@code next}, which is restored first. */
        public Compressed andThen(Compressed next) {
            return new Compressed(
                    next.elbo, next.rows, approximation -> onOwnRows.apply(next.onOwnRows.apply(approximation)));
        }
    }

    public Compression(Elbo elbo, Dim row) {
        this.elbo = elbo;
        this.row = row;
        latents =
                elbo.nodes().stream().filter(node -> node.shape().contains(row)).toList();
        ones = DenseArray.known(new int[] {row.size()}, Vectors.filled(row.size(), 1));
    }

    /** Why the rows must stay, if they must. */
    public Optional<String> findInapplicableReason() {
        if (!latents.stream().allMatch(this::isGaussianRows)) {
            return Optional.of("not all of their latents are Gaussian, with the rows first");
        } else if (!elbo.terms().stream().allMatch(this::collectTables)) {
            return Optional.of("their covariance or their missing cells differ from row to row");
        }
        int columns = tables.stream().mapToInt(Table::columns).sum();
        int perRow = latents.stream()
                .mapToInt(node -> node.shape().without(row).size())
                .sum();
        return 2 * columns > row.size() || columns > MAX_COLUMNS_PER_LATENT * perRow || columns == 0
                ? Optional.of("there are too few of them, against their columns, for moments to be cheaper")
                : Optional.empty();
    }

    private boolean isGaussianRows(Node node) {
        return node.family() instanceof GaussianFamily
                && !node.plates().isScalar()
                && node.plates().get(0).equals(row);
    }

    /** A term may hold a latent's square, or its value times one more thing that varies by row. */
    private boolean collectTables(Term term) {
        List<Use> varying = varying(term);
        for (Use use : varying) {
            List<Axis> alongRows = alongRows(use);
            if (alongRows.size() != 1 || !alongRows.equals(alongRows(varying.get(0)))) {
                return false;
            }
            boolean rowsFirst = use.axes().get(0).equals(alongRows.get(0));
            if (use.atom() instanceof Atom.Known known
                    && (rowsFirst || use.last().equals(alongRows.get(0)))) {
                tables.add(new Table(known.array(), row.size(), rowsFirst));
            } else if (!rowsFirst || !isLatent(use)) {
                return false;
            }
        }
        int degree = degree(varying);
        if (degree == 1) {
            tables.add(new Table(ones, row.size(), true));
        }
        return degree <= 2;
    }

    private List<Axis> alongRows(Use use) {
        return use.axes().stream().filter(axis -> axis.dim().equals(row)).toList();
    }

    private boolean isLatent(Use use) {
        return use.node() >= 0 && latents.contains(elbo.node(use.node()));
    }

    private List<Use> varying(Term term) {
        return term.uses().stream()
                .filter(use -> isLatent(use) || !alongRows(use).isEmpty())
                .toList();
    }

    private static int degree(List<Use> varying) {
        return varying.stream()
                .mapToInt(use -> use.is(Statistic.SQUARE) ? 2 : 1)
                .sum();
    }

    /** Call it only if there is no {@link #findInapplicableReason}. */
    public Compressed apply() {
        LazyMatrix data = LazyMatrix.sideBySide(List.copyOf(tables));
        PseudoRows pseudoRows = PseudoRows.ofGram(Products.gram(data), RANK_TOLERANCE);
        Dim fewer = Dim.of(row.name(), Math.max(pseudoRows.rows().numRows, 2));
        double times = (double) row.size() / fewer.size();
        DMatrixRMaj root = Matrices.firstColumns(CommonOps_DDRM.transpose(pseudoRows.rows(), null), fewer.size());
        CommonOps_DDRM.scale(1 / Math.sqrt(times), root);
        Map<Table, Atom> equivalent = new HashMap<>();
        int first = 0;
        for (Table table : tables) {
            equivalent.put(table, new Atom.Known(table.like(Matrices.rows(root, first, table.columns())), false));
            first += table.columns();
        }
        Elbo smaller = new Elbo(
                elbo.nodes().stream()
                        .map(node ->
                                latents.contains(node) ? node.resized(row, fewer, times * node.multiplicity()) : node)
                        .toList(),
                elbo.terms().stream().map(term -> on(equivalent, times, term)).toList());
        return new Compressed(smaller, fewer.size(), approximation -> onOwnRows(approximation, pseudoRows, times));
    }

    private Term on(Map<Table, Atom> equivalent, double times, Term term) {
        List<Use> uses = new ArrayList<>(term.uses());
        List<Use> varying = varying(term);
        if (varying.isEmpty()) {
            return term;
        } else if (degree(varying) == 1) {
            uses.add(new Use(new Atom.Known(ones, false), alongRows(varying.get(0))));
        }
        uses.replaceAll(use -> {
            if (!(use.atom() instanceof Atom.Known known) || alongRows(use).isEmpty()) {
                return use;
            }
            Table table =
                    new Table(known.array(), row.size(), use.axes().get(0).dim().equals(row));
            return new Use(Objects.requireNonNull(equivalent.get(table)), use.axes());
        });
        return term.with(term.monomial().with(uses).times(times));
    }

    /** The linear map that takes the equivalent rows to a latent's means there serves the real rows too. */
    private VariationalPosterior onOwnRows(VariationalPosterior approximation, PseudoRows pseudoRows, double times) {
        VariationalPosterior restored = approximation;
        for (Node latent : latents) {
            GaussianFactor few = approximation.gaussian(latent.id());
            int[] sizes = few.mean().sizes.clone();
            DMatrixRMaj map =
                    pseudoRows.solve(few.mean().asMatrix(sizes[0], few.mean().span(1, sizes.length)));
            CommonOps_DDRM.scale(Math.sqrt(times), map);
            sizes[0] = row.size();
            DenseArray means = DenseArray.wrap(sizes, dataTimes(map).data);
            Node node = few.node().resized(few.node().plates().get(0), row, latent.multiplicity());
            double entropy = few.entropy() * row.size() / few.mean().sizes[0];
            restored = restored.with(
                    node.id(), new GaussianFactor(node, few.mean(), few.covariance(), entropy).movedTo(means));
        }
        return restored;
    }

    private DMatrixRMaj dataTimes(DMatrixRMaj map) {
        DMatrixRMaj sum = new DMatrixRMaj(row.size(), map.numCols);
        int first = 0;
        for (Table table : tables) {
            CommonOps_DDRM.addEquals(sum, table.times(Matrices.rows(map, first, table.columns())));
            first += table.columns();
        }
        return sum;
    }
}
