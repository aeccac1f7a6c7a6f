package parallax.cca;

/**
 * What a method is called, what it is for, and what it takes.
 *
 * @param name its name in the command, such as "rcca"
 * @param description what it does and when to use it, in a sentence or two
 * @param minViews the fewest views that it fits
 * @param maxViews the most views that it fits
 * @param takesMissing whether it fits missing cells and views; if not, samples that lack a view are left out
 * @param imputesCells whether the missing cells of a partly observed row are filled from the rest of that row, before the fit and in new rows
 * @param takesMoments whether it sees only the mean and covariance of complete data, and so fits {@link ViewMoments}
 * @param defaults its options, at their defaults
 */
public record Method(
        String name,
        String description,
        int minViews,
        int maxViews,
        boolean takesMissing,
        boolean imputesCells,
        boolean takesMoments,
        Options defaults) {
    /** Returns a method for two or more complete views, with the options that all methods have. */
    public static Method named(String name, String description) {
        return new Method(name, description, 2, Integer.MAX_VALUE, false, false, false, Options.COMMON);
    }

    /** Returns this method with more options; one with the name of an earlier option replaces it. */
    public Method with(Option<?>... options) {
        return new Method(
                name,
                description,
                minViews,
                maxViews,
                takesMissing,
                imputesCells,
                takesMoments,
                defaults.declaring(options));
    }

    /** Returns this method for exactly {@code count} views. */
    public Method forViews(int count) {
        return new Method(name, description, count, count, takesMissing, imputesCells, takesMoments, defaults);
    }

    /** Returns this method for a single view too. */
    public Method allowingOneView() {
        return new Method(name, description, 1, maxViews, takesMissing, imputesCells, takesMoments, defaults);
    }

    /** Returns this method for data with missing cells and views. */
    public Method takingMissing() {
        return new Method(name, description, minViews, maxViews, true, imputesCells, takesMoments, defaults);
    }

    /** Returns this method with or without the filling of missing cells. */
    public Method imputingCells(boolean imputes) {
        return new Method(name, description, minViews, maxViews, takesMissing, imputes, takesMoments, defaults);
    }

    /** Returns this method for data that are known only by their moments. It must then heed {@link FitContext#count}. */
    public Method takingMoments() {
        return new Method(name, description, minViews, maxViews, takesMissing, imputesCells, true, defaults);
    }
}
