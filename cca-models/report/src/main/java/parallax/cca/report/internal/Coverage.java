package parallax.cca.report.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import parallax.cca.View;
import parallax.cca.Views;
import parallax.numerics.SparseRows;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;
import parallax.report.HeatMap;
import parallax.report.NumberFormats;
import parallax.report.TextTable;

/** Which samples have which views, and how much of each. */
public final class Coverage {
    private static final int MAX_STRIPES = 250;

    private final Results results;
    private final Views views;

    /** For each view, the share of each sample's cells that is known; null if that is all of them. */
    private final List<double @Nullable []> known = new ArrayList<>();

    public Coverage(Results results) {
        this.results = results;
        views = results.analysis().views();
        for (View view : views) {
            known.add(view.isComplete() ? null : shares(view));
        }
    }

    private static double[] shares(View view) {
        double[] shares = new double[view.samples()];
        SparseRows sparse = view.findSparseValues().orElse(null);
        for (int row = 0; row < shares.length; row++) {
            int missingCount = sparse == null ? countMissing(view, row) : countMissing(sparse, row);
            shares[row] = (double) (view.features() - missingCount) / view.features();
        }
        return shares;
    }

    private static int countMissing(View view, int row) {
        int count = 0;
        for (int column = 0; column < view.features(); column++) {
            count += Double.isNaN(view.get(row, column)) ? 1 : 0;
        }
        return count;
    }

    private static int countMissing(SparseRows values, int row) {
        int count = values.isMissingRow(row) ? values.columns() : 0;
        for (int entry = values.getRowStart(row); entry < values.getRowStart(row + 1); entry++) {
            count += Double.isNaN(values.getValue(entry)) ? 1 : 0;
        }
        return count;
    }

    private double known(int view, int sample) {
        double[] shares = known.get(view);
        return shares == null ? 1 : shares[sample];
    }

    private int present(int view) {
        double[] shares = known.get(view);
        return shares == null
                ? views.samples()
                : (int) Arrays.stream(shares).filter(share -> share > 0).count();
    }

    /** The share of cells that are missing among the samples that have a view. */
    private double computeMissingFraction(int view) {
        double[] shares = known.get(view);
        return shares == null ? 0 : 1 - Vectors.sum(shares) / present(view);
    }

    public List<String> findings() {
        if (results.fit().samples() > views.samples()) {
            return List.of("Whatever shows or counts samples below has a random " + NumberFormats.count(views.samples())
                    + " of the " + NumberFormats.count(results.fit().samples()) + " that were fitted.");
        }
        List<String> lacking = new ArrayList<>();
        for (int view = 0; view < views.size(); view++) {
            int absent = views.samples() - present(view);
            if (absent > 0) {
                lacking.add(NumberFormats.count(absent)
                        + (absent == 1 ? " lacks " : " lack ")
                        + views.get(view).name());
            }
        }
        return lacking.isEmpty()
                ? List.of()
                : List.of("Of " + NumberFormats.count(views.samples(), "sample") + ", " + Results.listed(lacking)
                        + ". The fit used "
                        + (results.fit().samples() == views.samples()
                                ? "them all"
                                : NumberFormats.count(results.fit().samples()))
                        + ".");
    }

    public TextTable table() {
        TextTable table = TextTable.of("Views", List.of("", "samples", "features", "missing cells"));
        for (int i = 0; i < views.size(); i++) {
            View view = views.get(i);
            int used = results.fit().scaling(view.name()).featureNames().size();
            String features = (used < view.features() ? NumberFormats.count(used) + " of " : "")
                    + NumberFormats.count(view.features());
            table = table.row(List.of(
                    view.name(),
                    NumberFormats.count(present(i)),
                    features,
                    NumberFormats.percent(computeMissingFraction(i))));
        }
        return table;
    }

    /** Samples with the same views lie together. Where they are many, a stripe stands for several. */
    public HeatMap overview() {
        int samples = views.samples();
        int[] order = order();
        int stripes = Math.min(samples, MAX_STRIPES);
        double[][] shares = new double[views.size()][stripes];
        List<String> names = new ArrayList<>();
        for (int stripe = 0; stripe < stripes; stripe++) {
            int from = (int) ((long) stripe * samples / stripes);
            int to = (int) ((stripe + 1L) * samples / stripes);
            names.add(views.ids().get(order[from])
                    + (to - from > 1 ? " and " + NumberFormats.count(to - from - 1) + " more" : ""));
            for (int view = 0; view < shares.length; view++) {
                for (int i = from; i < to; i++) {
                    shares[view][stripe] += known(view, order[i]) / (to - from);
                }
            }
        }
        return HeatMap.of("Who has what: blue is known, grey is missing", views.names(), names, shares)
                .across(NumberFormats.count(samples, "sample"))
                .asPercentages()
                .asStrips();
    }

    private int[] order() {
        int[] order = Matrices.indices(views.samples());
        for (int view = views.size() - 1; view >= 0; view--) {
            if (present(view) < order.length) {
                int[] split = new int[order.length];
                int having = 0;
                int lacking = present(view);
                for (int sample : order) {
                    split[known(view, sample) > 0 ? having++ : lacking++] = sample;
                }
                order = split;
            }
        }
        return order;
    }
}
