package parallax.model;

import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import parallax.BadInputException;
import parallax.distribution.Distribution;
import parallax.distribution.Parameter;
import parallax.distribution.Support;
import parallax.graph.Expr;
import parallax.graph.Leaf;
import parallax.numerics.internal.Vectors;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** Refuses a site whose dimensions, parameters or data cannot be right, and says where. */
final class SiteChecks {
    private SiteChecks() {}

    /** Checks what is known as the site is recorded. */
    static void check(Site site) {
        checkSpans(site, site.value().shape(), "its value");
        if (site instanceof Site.Random random) {
            Distribution distribution = random.distribution();
            Shape used =
                    withSiteName(site.name(), () -> distribution.batchShape().with(distribution.eventShape()));
            checkSpans(site, used, "its " + distribution.name());
            checkSpans(site, random.scale().shape(), "its weight");
            if (!random.scale().shape().sharedWith(distribution.eventShape()).isScalar()) {
                throw createException(site, "its weight must be one number per " + distribution.eventShape() + ".");
            }
            if (site instanceof Site.Observed observed) {
                checkSpans(site, observed.present().shape(), "its mask");
            }
            checkValues(random, UnaryOperator.identity());
        } else if (site instanceof Site.Factor && site.value().isConstant()) {
            // Minus infinity is the log of 0, and so a term like any other.
            checkKnown(site, "term", site.value().max(-Double.MAX_VALUE), Support.real());
        }
    }

    /** Checks the site's parameters and data, wherever {@code evaluate} makes them known. */
    static void checkValues(Site.Random site, UnaryOperator<Expr> evaluate) {
        checkParameters(site, evaluate);
        if (site instanceof Site.Observed observed) {
            Support support = site.distribution().support();
            if (!observed.present().shape().sharedWith(support.eventShape()).isScalar()) {
                // This refuses a value that is only partly missing, which would else be reported as outside the
                // support.
                site.logDensity();
            }
            checkInUse(site, new Parameter("value", site.value(), support), evaluate);
        }
    }

    /** Checks the site's parameters and weight, wherever {@code evaluate} makes them known. */
    static void checkParameters(Site.Random site, UnaryOperator<Expr> evaluate) {
        for (Parameter parameter : site.distribution().parameters()) {
            checkInUse(site, parameter, evaluate);
        }
        checkKnown(site, "weight", evaluate.apply(site.scale()), Support.nonNegative());
    }

    /** Checks something that a handler was given, if it is known. */
    static void checkKnown(Site site, String name, Expr value, Support domain) {
        checkCells(site, new Parameter(name, value, domain), Expr.of(1), "it");
    }

    /** Adds a site's name to the message of any {@link BadInputException}. */
    static <T> T withSiteName(String site, Supplier<T> work) {
        try {
            return work.get();
        } catch (BadInputException e) {
            throw new BadInputException("Site \"" + site + "\": " + e.getMessage(), e);
        }
    }

    private static void checkInUse(Site.Random site, Parameter parameter, UnaryOperator<Expr> evaluate) {
        Expr present = site instanceof Site.Observed observed ? evaluate.apply(observed.present()) : Expr.of(1);
        Parameter known = new Parameter(
                parameter.name(),
                evaluate.apply(parameter.value()),
                parameter.domain().mapBounds(evaluate));
        checkCells(site, known, present, "for " + site.distribution().name() + " it");
    }

    private static void checkCells(Site site, Parameter parameter, Expr present, String subject) {
        Expr value = parameter.value();
        if (!value.isConstant() || !present.isConstant()) {
            return;
        }
        // A bound that is unknown is taken at its widest, so that the other bound and finiteness are still checked.
        Support domain = parameter.domain().withKnownBounds();
        if (domain.equals(Support.real())
                && value.value().findSparseCells().isEmpty()
                && Double.isFinite(Vectors.sum(value.value().sharedCells()))) {
            return;
        }
        Expr valid = withSiteName(site.name(), () -> domain.contains(value));
        if (!valid.isConstant() || valid.isAll(1)) {
            return;
        }
        Shape cells = valid.shape();
        // With one sparse matrix behind both, this takes no memory.
        if (present.op() instanceof Leaf.Data data
                && data.values().findSparseCells().isPresent()
                && valid.complement().onlyWhere(present).isAll(0)) {
            return;
        }
        Expr inUse = present.sum(present.shape().without(cells));
        // A search, since the data may be too large for more copies of it.
        Tensor passes = valid.value();
        Tensor counts = inUse.value().arranged(cells);
        int cell = IntStream.range(0, passes.size())
                .filter(at -> passes.cell(at) == 0 && counts.cell(at) != 0)
                .findFirst()
                .orElse(-1);
        if (cell >= 0) {
            throw createException(
                    site,
                    "the " + parameter.name() + cells.labelOf(cell) + " is "
                            + at(value, cells, cell).value() + ", but " + subject + " must be "
                            + domain.mapBounds(bound -> at(bound, cells, cell)) + ".");
        }
    }

    private static Expr at(Expr values, Shape cells, int cell) {
        Expr picked = values;
        int[] index = cells.indexOf(cell);
        for (int axis = 0; axis < index.length; axis++) {
            picked = picked.shape().contains(cells.get(axis)) ? picked.at(cells.get(axis), index[axis]) : picked;
        }
        return picked;
    }

    private static void checkSpans(Site site, Shape used, String user) {
        if (!site.shape().containsAll(used)) {
            throw createException(
                    site,
                    user + " spans " + used.without(site.shape()) + ", which is not among the site's dimensions "
                            + site.shape() + ".");
        }
    }

    private static BadInputException createException(Site site, String reason) {
        return new BadInputException("Site \"" + site.name() + "\": " + reason);
    }
}
