package parallax.cca;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.cca.internal.data.ColumnSummary;
import parallax.cca.internal.outcome.OutcomeCoding;
import parallax.numerics.internal.blas.LazyMatrix;

/**
 * A view without its rows.
 *
 * @param name the view's name
 * @param width its number of features
 * @param features their names, or null if they go by position
 * @param isOutcome whether it is a coded outcome, which a fit takes as its last view
 * @param hasGroups whether its samples are in two or more sample groups
 * @param coordinates the names of its samples' coordinates
 */
public record ViewLayout(
        String name,
        int width,
        @Nullable List<String> features,
        boolean isOutcome,
        boolean hasGroups,
        List<String> coordinates) {
    /** Creates the layout of a view of data whose samples have no annotations. */
    public ViewLayout(String name, int width, @Nullable List<String> features) {
        this(name, width, features, false, false, List.of());
    }

    /** Returns the layout of each view, and then that of any outcome. */
    public static List<ViewLayout> of(Views views) {
        List<ViewLayout> layouts = new ArrayList<>();
        boolean hasGroups = views.findAnnotation(Views.Annotation.GROUP)
                .filter(table ->
                        Set.copyOf(table.categories(table.columns().get(0))).size() > 1)
                .isPresent();
        List<String> coordinates = views.findAnnotation(Views.Annotation.COORDINATES)
                .map(SampleTable::columns)
                .orElse(List.of());
        views.forEach(view -> layouts.add(new ViewLayout(
                view.name(),
                view.features(),
                view.hasFeatureNames() ? view.featureNames() : null,
                false,
                hasGroups,
                coordinates)));
        views.findOutcome().map(OutcomeCoding::learn).ifPresent(outcome -> {
            // The views of a fit in progress hold the coded outcome already.
            layouts.removeIf(layout -> layout.name.equals(outcome.name()));
            layouts.add(new ViewLayout(
                    outcome.name(), outcome.width(), outcome.columnNames(), true, hasGroups, coordinates));
        });
        return List.copyOf(layouts);
    }

    /** Returns the number of features of all views together. */
    public static int totalWidth(List<ViewLayout> layouts) {
        return layouts.stream().mapToInt(ViewLayout::width).sum();
    }

    /** Returns how many rows of this width make a block of a megabyte or so. */
    public static int rowsPerBlock(int width) {
        return Math.max(8, (1 << 17) / Math.max(1, width));
    }

    /** Cuts rows that hold the views side by side into those views. */
    static List<View> split(List<ViewLayout> layouts, DMatrixRMaj joined) {
        List<View> views = new ArrayList<>();
        int start = 0;
        for (ViewLayout layout : layouts) {
            DMatrixRMaj own =
                    LazyMatrix.of(joined).toMatrix(new LazyMatrix.Block(0, joined.numRows, start, layout.width));
            views.add(View.wrap(layout.name, null, layout.features, own));
            start += layout.width;
        }
        return views;
    }

    /** Returns the views side by side, after refusing what no summary can hold. */
    public static DMatrixRMaj join(Views views) {
        if (views.findAnnotation(Views.Annotation.OUTCOME).isPresent()) {
            throw new BadInputException("The views have an outcome, which only a fit of rows in memory can take.");
        }
        List<LazyMatrix> parts = new ArrayList<>();
        for (View view : views) {
            if (!view.isComplete() || view.confounds() != null) {
                throw new BadInputException("View \"" + view.name() + "\" has "
                        + (view.isComplete() ? "confounds, sample groups or coordinates" : "missing values")
                        + ", which only a fit of rows in memory can take.");
            }
            parts.add(view.cells());
        }
        return LazyMatrix.sideBySide(parts).toMatrix();
    }

    /** Cuts pseudo-rows that hold the views side by side into views that report {@code summary} as their own. */
    public static Views split(List<ViewLayout> layouts, DMatrixRMaj joined, ColumnSummary summary) {
        List<View> views = new ArrayList<>();
        int start = 0;
        for (View view : split(layouts, joined)) {
            views.add(view.withSummary(summary.select(
                    IntStream.range(start, start + view.features()).toArray())));
            start += view.features();
        }
        return Views.of(views);
    }
}
