package parallax.cca;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.cca.internal.data.ConfoundRegression;
import parallax.cca.internal.data.LogTransform;
import parallax.numerics.internal.archive.ModelState;
import parallax.numerics.internal.blas.Products;
import parallax.numerics.internal.labels.Labels;
import parallax.numerics.internal.linalg.Matrices;

/**
 * What happens to a view before it is centred and scaled: any logarithm is taken, its features are picked, and its confounds' effects subtracted.
 *
 * @param effects a row for each feature and a column for each of the coding's; null where nothing is subtracted
 * @param transform null without a logarithm
 */
record Preparation(
        FeatureChoice features,
        ConfoundCoding coding,
        @Nullable DMatrixRMaj effects,
        @Nullable Transform transform) {
    /** A preparation, and the training view after it. */
    record Learnt(Preparation preparation, View view) {}

    /** A logarithm. A log-ratio depends on all the features that training had, which are its {@code parts}, and otherwise that is null. */
    record Transform(LogTransform log, @Nullable FeatureChoice parts) {}

    static Preparation none(View view) {
        return new Preparation(FeatureChoice.all(view), ConfoundCoding.learn(view.name(), null), null, null);
    }

    /** Returns the logarithm that the options give each of the {@code views}, by name. */
    static Map<String, LogTransform> findTransforms(Options options, List<String> views) {
        List<Double> pseudocounts = options.find(Options.PSEUDOCOUNT).orElse(List.of(0.0));
        FitContext.requireOnePerView(Options.PSEUDOCOUNT, pseudocounts, views.size());
        Map<String, LogTransform> transforms = new HashMap<>();
        for (Option<List<String>> option : List.of(Options.LOG_VIEWS, Options.CLR_VIEWS)) {
            for (String view : listNamedViews(options, option, views)) {
                double pseudocount = pseudocounts.get(views.indexOf(view) % pseudocounts.size());
                if (transforms.put(view, new LogTransform(option == Options.CLR_VIEWS, pseudocount)) != null) {
                    throw new BadInputException("View \"" + view + "\" is in both " + Options.LOG_VIEWS + " and "
                            + Options.CLR_VIEWS + ". Keep it in one.");
                }
            }
        }
        if (transforms.isEmpty() && options.isSet(Options.PSEUDOCOUNT)) {
            throw new BadInputException(Options.PSEUDOCOUNT + " is set, but no view has a logarithm. Name the views in "
                    + Options.LOG_VIEWS + " or " + Options.CLR_VIEWS + ".");
        }
        return transforms;
    }

    /** Returns those of the {@code views} that an option names, and refuses any other name. */
    static List<String> listNamedViews(Options options, Option<List<String>> option, List<String> views) {
        List<String> named = options.find(option).orElse(List.of());
        for (String name : named) {
            if (!views.contains(name)) {
                throw new BadInputException(
                        option + " names view \"" + name + "\", but the views are " + Labels.sample(views) + ".");
            }
        }
        return views.stream().filter(named::contains).toList();
    }

    /** Removes the confounds first, so that the filter does not keep a feature for the variance that they cause. */
    static Learnt learn(View given, @Nullable LogTransform log, int topFeatures, boolean subtractsConfounds) {
        View view = log == null ? given : given.transform(log);
        ConfoundCoding coding = ConfoundCoding.learn(view.name(), view.confounds());
        View adjusted = view;
        DMatrixRMaj effects = null;
        if (subtractsConfounds && coding.width() > 0) {
            DMatrixRMaj design = coding.design(view);
            effects = coding.names().isEmpty()
                    ? ConfoundRegression.computeGroupEffects(
                            view.sharedValues(), coding.findGroupIndices(view), coding.width())
                    : ConfoundRegression.effects(view.sharedValues(), view.summary(), design);
            adjusted = view.withValues(ConfoundRegression.flattened(
                    view.summary(), ConfoundRegression.residuals(view.sharedValues(), design, effects)));
        }
        FeatureChoice features = FeatureChoice.top(adjusted, topFeatures);
        return new Learnt(
                new Preparation(
                        features,
                        coding,
                        effects == null ? null : Matrices.rows(effects, features.positions()),
                        log == null ? null : new Transform(log, log.isCentred() ? FeatureChoice.all(view) : null)),
                features.pickFrom(adjusted).asPrepared());
    }

    View apply(View data) {
        if (data.isPrepared()) {
            return data;
        }
        View picked = features.pickFrom(toPredictedUnits(data));
        if (transform != null) {
            picked = picked.transform(transform.log);
        }
        return (effects == null
                        ? picked
                        : picked.withValues(
                                ConfoundRegression.residuals(picked.sharedValues(), coding.design(data), effects)))
                .asPrepared();
    }

    /** Returns a view in the units of its predictions: as it is, or as its centred log-ratios. */
    View toPredictedUnits(View data) {
        return transform == null || transform.parts == null || data.isPrepared()
                ? data
                : transform.parts.pickFrom(data).transform(transform.log);
    }

    Optional<LogTransform> findLog() {
        return Optional.ofNullable(transform).map(Transform::log);
    }

    /** Adds to each cell what {@link #apply} takes from it. */
    void addEffects(Views data, DMatrixRMaj cells) {
        if (effects != null) {
            CommonOps_DDRM.addEquals(cells, Products.timesTranspose(coding.design(data), effects));
        }
    }

    void save(ModelState.Builder state) {
        features.save(state);
        state.parts("confounds", coding.state());
        if (effects != null) {
            state.matrix("confound_effects", effects);
        }
        if (transform != null) {
            ModelState.Builder log = transform.log.toState();
            if (transform.parts != null) {
                transform.parts.save(log);
            }
            state.part("log", log.build());
        }
    }

    static Preparation restore(String view, ModelState state) {
        FeatureChoice features = FeatureChoice.restore(state);
        ConfoundCoding coding = ConfoundCoding.restore(view, state.parts("confounds"));
        return new Preparation(
                features,
                coding,
                state.has("confound_effects")
                        ? state.matrix("confound_effects", features.names().size(), coding.width())
                        : null,
                state.has("log") ? restoreTransform(state.part("log")) : null);
    }

    private static Transform restoreTransform(ModelState state) {
        LogTransform log = LogTransform.restore(state);
        return new Transform(log, log.isCentred() ? FeatureChoice.restore(state) : null);
    }

    /**
     * The columns of a view that a model uses.
     *
     * @param positions where they stood in the training view
     * @param width the number of columns of the training view
     * @param named whether that view named its columns
     */
    @SuppressWarnings("ArrayRecordComponent") // Never leaves the package, and is never compared.
    record FeatureChoice(List<String> names, int[] positions, int width, boolean named) {
        static FeatureChoice all(View view) {
            return new FeatureChoice(
                    view.featureNames(), Matrices.indices(view.features()), view.features(), view.hasFeatureNames());
        }

        /** Chooses the {@code count} features of largest variance, in the view's order; ties go to the earlier one. */
        static FeatureChoice top(View view, int count) {
            if (count >= view.features()) {
                return all(view);
            }
            double[] variances = new double[view.features()];
            Arrays.setAll(variances, view.summary()::computeVariance);
            int[] kept = Arrays.stream(Matrices.descendingOrder(variances))
                    .limit(count)
                    .sorted()
                    .toArray();
            return new FeatureChoice(
                    Arrays.stream(kept).mapToObj(view.featureNames()::get).toList(),
                    kept,
                    view.features(),
                    view.hasFeatureNames());
        }

        /** Returns where the features stand in a view: by name, or as in training where either side has no names. */
        int[] findIn(View view) {
            if (!named || !view.hasFeatureNames()) {
                if (view.features() != width) {
                    throw new BadInputException("View \"" + view.name() + "\" has " + view.features()
                            + " features, but the model was fitted to " + width + ".");
                }
                return positions;
            }
            if (view.featureNames().equals(names)) {
                return Matrices.indices(names.size());
            }
            Map<String, Integer> found = Labels.positions(view.featureNames());
            List<String> lacking =
                    names.stream().filter(name -> !found.containsKey(name)).toList();
            if (!lacking.isEmpty()) {
                throw new BadInputException("View \"" + view.name() + "\" lacks features that the model needs: "
                        + Labels.sample(lacking) + ".");
            }
            return names.stream().mapToInt(found::get).toArray();
        }

        /** Returns a view in which {@link #findIn} finds the features, and whose cells are all missing. */
        View createEmptyView(String name, List<String> ids) {
            DMatrixRMaj cells = new DMatrixRMaj(ids.size(), named ? names.size() : width);
            cells.fill(Double.NaN);
            return View.wrap(name, ids, named ? names : null, cells);
        }

        View pickFrom(View view) {
            return view.columns(findIn(view), names);
        }

        void save(ModelState.Builder state) {
            state.texts("features", names)
                    .flag("named", named)
                    .number("source_width", width)
                    .vector(
                            "source_columns",
                            Arrays.stream(positions).asDoubleStream().toArray());
        }

        static FeatureChoice restore(ModelState state) {
            List<String> names = state.texts("features");
            int[] positions = Arrays.stream(state.vector("source_columns", names.size()))
                    .mapToInt(at -> (int) at)
                    .toArray();
            int width = state.count("source_width");
            if (names.isEmpty() || Arrays.stream(positions).anyMatch(at -> at < 0 || at >= width)) {
                throw ModelState.damaged("source_columns");
            }
            return new FeatureChoice(names, positions, width, state.flag("named"));
        }
    }
}
