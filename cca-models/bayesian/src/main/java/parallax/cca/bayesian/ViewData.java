package parallax.cca.bayesian;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.function.DoubleFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.jspecify.annotations.Nullable;
import parallax.BadInputException;
import parallax.cca.Scaling;
import parallax.cca.View;
import parallax.cca.ViewMoments;
import parallax.cca.Views;
import parallax.cca.bayesian.internal.smooth.FourierBasis;
import parallax.cca.bayesian.internal.smooth.SampleInputs;
import parallax.cca.bayesian.submodel.Coordinates;
import parallax.cca.bayesian.submodel.ModelView;
import parallax.cca.bayesian.submodel.ObservationModel;
import parallax.distribution.Distribution;
import parallax.distribution.Gamma;
import parallax.distribution.Normal;
import parallax.graph.Expr;
import parallax.internal.rows.RowData;
import parallax.internal.rows.RowTemplate;
import parallax.model.ModelBuilder;
import parallax.model.Units;
import parallax.numerics.SparseRows;
import parallax.numerics.internal.Heap;
import parallax.numerics.internal.Vectors;
import parallax.numerics.internal.linalg.Matrices;
import parallax.tensor.Dim;
import parallax.tensor.Shape;
import parallax.tensor.Tensor;

/** A view as a model sees it: its varying features, centred and scaled if they are real numbers, over named dimensions. */
public final class ViewData implements ModelView {
    /** The role of the site that holds the coefficients of confounds. */
    static final String CONFOUNDING = "confounding";

    /** The prior sd of an intercept that is a log odds or a log rate. */
    private static final double LINK_SD = 10;

    /** The prior sd of the effect of a standardised confound on a log odds or a log rate. */
    private static final double LINK_EFFECT_SD = 2.5;

    /** The prior sd of a Gaussian feature's mean or effect, in sds of the feature. It is flat enough to cost a whole degree of freedom. */
    private static final double FLAT_SD = 10;

    /** The prior of the precision of the log size factors. It is vague, and its mean of 1 starts them large enough to precede any factor. */
    private static final Gamma SIZE_PRECISION = Gamma.shapeRate(1e-3, 1e-3);

    /**
     * The data. It has zeros in its missing cells, and a mask beside it, so that no engine needs a copy of its own.
     *
     * @param covariates the coded confounds; null if there are none
     */
    record Cells(
            Dim row, Expr filled, Expr present, @Nullable Expr covariates, Units units) {}

    /**
     * How the rows count.
     *
     * @param weight what the log-likelihood is multiplied by
     * @param removedDegreesOfFreedom if positive, the mean and confounds are integrated out by the restricted likelihood
     * @param total the number of samples, if the rows are only pseudo-rows for them
     */
    record Weighting(double weight, int removedDegreesOfFreedom, OptionalDouble total) {
        static final Weighting PLAIN = new Weighting(1, 0, OptionalDouble.empty());
    }

    private final ViewSchema schema;
    private final Cells cells;
    private final SampleInputs samples;
    private final Weighting weighting;

    private ViewData(ViewSchema schema, Cells cells, SampleInputs samples, Weighting weighting) {
        this.samples = samples;
        this.schema = schema;
        this.cells = cells;
        this.weighting = weighting;
    }

    /** Centres the views for a model of your own, and standardises their features if asked to. */
    public static List<ViewData> of(Views views, boolean standardize) {
        return of(views, standardize, Map.of());
    }

    /** As {@link #of(Views, boolean)}, where the named views have other likelihoods, and so stay as they are. */
    public static List<ViewData> of(Views views, boolean standardize, Map<String, Likelihood> likelihoods) {
        List<ObservationModel> each = Likelihoods.of(likelihoods).of(views.names());
        List<ViewSchema> schemas = new ArrayList<>();
        FourierBasis basis =
                FourierBasis.learn(views.get(0), OptionalInt.empty()).orElse(null);
        for (View view : views) {
            ObservationModel likelihood = each.get(schemas.size());
            boolean isScaled = Likelihood.of(likelihood) == Likelihood.GAUSSIAN;
            Scaling learnt = Scaling.of(view, true, standardize).withCovariates(view);
            TrainingView.requireTwoValues(view, learnt);
            ViewSchema.Nuisance means = new ViewSchema.Nuisance(true, new DMatrixRMaj(0, 0), false, true);
            schemas.add(new ViewSchema(isScaled ? learnt : learnt.unscaled(), likelihood, isScaled, 1, means, basis));
        }
        return read(views, schemas, index -> Weighting.PLAIN);
    }

    /** As {@link #of(Views, boolean)}, for a Gaussian model of views that are known only by their moments. */
    public static List<ViewData> of(ViewMoments moments, boolean standardize) {
        Views few = moments.standIns();
        double total = moments.joint().count();
        List<ViewSchema> schemas = new ArrayList<>();
        few.forEach(view -> schemas.add(new ViewSchema(
                Scaling.of(view, total / few.samples(), true, standardize),
                ObservationModel.GAUSSIAN,
                true,
                1,
                ViewSchema.Nuisance.INTERCEPT,
                null)));
        return read(few, schemas, index -> new Weighting(1, 0, OptionalDouble.of(total)));
    }

    /** Prepares new rows with what was learnt from the training views, for {@code conditionOn}. An absent view is all missing. */
    public static List<ViewData> like(List<ViewData> training, Views newRows) {
        return read(newRows, training.stream().map(ViewData::schema).toList(), index -> Weighting.PLAIN);
    }

    static List<ViewData> read(Views views, List<ViewSchema> schemas, IntFunction<Weighting> weightings) {
        Dim row = views.get(0).hasIds() ? Dim.of("row", views.ids()) : Dim.of("row", views.samples());
        Heap.require(
                schemas.stream()
                        .filter(schema -> views.names().contains(schema.name())
                                && findSparseCounts(views.get(schema.name()), schema)
                                        .isEmpty())
                        .map(schema -> views.get(schema.name()))
                        .mapToDouble(view -> (view.isComplete() ? 2.0 : 3.0) * view.samples() * view.features())
                        .sum(),
                "Holding the views, their scaled copies and their masks",
                "Keep fewer features or samples.");
        List<String> known = schemas.stream().map(ViewSchema::name).toList();
        if (!known.containsAll(views.names())) {
            throw new BadInputException(
                    "The views are " + views.names() + ", but the model was fitted to " + known + ".");
        }
        ViewSchema first = schemas.get(0);
        SampleInputs samples = SampleInputs.read(views.get(0), first.scaling().confounds(), first.fourierBasis(), row);
        return IntStream.range(0, schemas.size())
                .mapToObj(index -> new ViewData(
                        schemas.get(index),
                        readCells(views, schemas.get(index), row),
                        samples,
                        weightings.apply(index)))
                .toList();
    }

    /** The view at {@code index}, with variables in place of its data. They are on the fitted scale. */
    static ViewData createSymbolic(ViewSchema schema, int index, Dim row) {
        Dim covariate = schema.findCovariate();
        Units units = new Units(Expr.of(0), Expr.of(schema.unit()));
        return new ViewData(
                schema,
                new Cells(
                        row,
                        units.fromData(RowTemplate.Input.VALUES.createVariable(index, row, schema.feature())),
                        RowTemplate.Input.PRESENT.createVariable(index, row, schema.feature()),
                        covariate == null ? null : RowTemplate.Input.COVARIATES.createVariable(index, row, covariate),
                        units),
                SampleInputs.createSymbolic(index, schema.fourierBasis(), row),
                Weighting.PLAIN);
    }

    /** The view's name. */
    public String name() {
        return schema.name();
    }

    @Override
    public String site(String role) {
        return role + "_" + name();
    }

    @Override
    public Dim row() {
        return cells.row;
    }

    @Override
    public Dim feature() {
        return schema.feature();
    }

    @Override
    public Shape groups() {
        return schema.groups();
    }

    @Override
    public Expr selectGroup(Expr value) {
        return value.shape().sharedWith(groups()).isScalar()
                ? value
                : value.take(groups().get(0), samples.groupIndices());
    }

    @Override
    public Optional<Coordinates> findCoordinates() {
        return Optional.ofNullable(samples.coordinates());
    }

    /** The kind of data that the {@link #observationModel} describes. */
    public Likelihood likelihood() {
        return Likelihood.of(schema.likelihood());
    }

    /** The observation model that was chosen for the view by name; otherwise {@link ObservationModel#GAUSSIAN}. */
    public ObservationModel observationModel() {
        return schema.likelihood();
    }

    /** The data over rows and features, with NaN in the missing cells. */
    public Expr values() {
        if (weighting.total.isPresent()) {
            throw new BadInputException(
                    "View \"" + name() + "\" is known only by its moments, so it has no values. Pass it to observe.");
        }
        return cells.present.isAll(1) ? cells.filled : Expr.where(cells.present, cells.filled, Expr.of(Double.NaN));
    }

    /**
     * The view's confounds over rows and {@link #covariate}, with numbers standardised and categories as centred indicators. An estimator
     * leaves them to a model that uses them, and otherwise removes them itself.
     */
    public Expr covariates() {
        if (cells.covariates == null) {
            throw new BadInputException("The model uses the covariates of view \"" + name()
                    + "\", which has none. Give them as `confounds`.");
        }
        return cells.covariates;
    }

    /** The dimension of the columns of {@link #covariates}. */
    public Dim covariate() {
        return covariates().shape().get(1);
    }

    /** Observes the cells that are present, as the site {@code x_name}, with the view's weight. */
    public void observe(ModelBuilder m, Distribution distribution) {
        Expr data = weighting.total.isPresent()
                ? m.standIn(cells.filled, row(), weighting.total.getAsDouble())
                : cells.filled;
        if (weighting.removedDegreesOfFreedom > 0) {
            m.removeDegreesOfFreedom(row(), weighting.removedDegreesOfFreedom);
        }
        m.rowPlate(row());
        boolean needsWholeRows = !cells.present.isConstant()
                && !distribution.eventShape().isScalar()
                && distribution.marginalLogDensity(data, cells.present).isEmpty();
        m.mask(needsWholeRows ? cells.present.min(feature()) : cells.present)
                .scale(Expr.of(weighting.weight))
                .observe(schema.site(), distribution, data);
        m.units(schema.site(), cells.units);
    }

    /**
     * The features' means, as the site {@code mu_name}. They are unknown even though the data is centred: centring takes a degree of
     * freedom, and with missing cells it leaves an offset, and either would pass for a factor. An estimator adds the
     * effects of confounds and sample groups here, and for counts each sample's log size factor. It integrates the means and effects out where the views are complete and the model is linear and Gaussian.
     */
    public Expr intercept(ModelBuilder m) {
        Expr flat = schema.byFeature(schema.scaling().variances()).times(Math.pow(FLAT_SD / schema.unit(), 2));
        DoubleFunction<Normal> prior =
                linkSd -> schema.isScaled() ? Normal.meanVariance(0, flat) : Normal.meanSd(0, linkSd);
        Shape means = Shape.of(feature()).with(schema.nuisance().hasGroupMeans() ? groups() : Shape.SCALAR);
        // About a fixed mean, the prior of many intercepts would pull their common level into the size factors.
        Normal meanPrior =
                schema.nuisance().hasSizeFactors() && schema.nuisance().hasIntercept()
                        ? Normal.meanSd(m.sample(site("level"), prior.apply(LINK_SD)), LINK_SD)
                        : prior.apply(LINK_SD);
        Expr sum = schema.nuisance().hasIntercept()
                ? selectGroup(m.sample(site("mu"), meanPrior, means.dims().toArray(Dim[]::new)))
                : Expr.of(0);
        if (schema.nuisance().hasSizeFactors()) {
            sum = sum.plus(m.sample(
                    site("log_size"),
                    Normal.meanPrecision(0, m.sample(site("size_precision"), SIZE_PRECISION)),
                    row()));
        }
        DMatrixRMaj basis = schema.nuisance().basis();
        if (basis.numCols == 0) {
            return sum;
        }
        Dim confound = Dim.of(name() + " confound", basis.numCols);
        Expr design = covariates().dot(Expr.of(Tensor.wrap(Shape.of(covariate(), confound), basis.data)), covariate());
        return sum.plus(
                design.dot(m.sample(site(CONFOUNDING), prior.apply(LINK_EFFECT_SD), feature(), confound), confound));
    }

    ViewSchema schema() {
        return schema;
    }

    SampleInputs samples() {
        return samples;
    }

    Weighting weighting() {
        return weighting;
    }

    /** 1 for each cell that is present, or a plain 1 if all are. */
    Expr present() {
        return cells.present;
    }

    private static Optional<SparseRows> findSparseCounts(View view, ViewSchema schema) {
        return Likelihood.of(schema.likelihood()) == Likelihood.POISSON && schema.unit() == 1
                ? schema.scaling().findSparseValues(view)
                : Optional.empty();
    }

    private static Cells readCells(Views views, ViewSchema schema, Dim row) {
        Dim covariate = schema.findCovariate();
        Expr covariates = covariate == null
                ? null
                : Expr.of(Tensor.wrap(
                        Shape.of(row, covariate), schema.scaling().confounds().design(views).data));
        Shape table = Shape.of(row, schema.feature());
        if (!views.names().contains(schema.name())) {
            return new Cells(row, Expr.fill(0, table), Expr.fill(0, table), covariates, schema.units());
        }
        View view = views.get(schema.name());
        Likelihood.of(schema.likelihood()).requireAllowed(view, schema.scaling());
        int width = schema.scaling().featureNames().size();
        SparseRows counts = findSparseCounts(view, schema).orElse(null);
        if (counts != null) {
            Expr cells = Expr.of(Tensor.of(
                    schema.feature().size() == width ? counts : counts.selectColumns(schema.varying()),
                    row,
                    schema.feature()));
            Expr present = view.isComplete() ? Expr.of(1) : cells.equalTo(cells);
            return new Cells(row, cells.onlyWhere(present), present, covariates, schema.units());
        }
        DMatrixRMaj all = schema.scaling()
                .lazily(view)
                .scaled(Vectors.filled(width, 1 / schema.unit()))
                .toMatrix();
        double[] values = (schema.feature().size() == width ? all : Matrices.columns(all, schema.varying())).data;
        Expr present = view.isComplete() ? Expr.of(1) : Expr.of(Tensor.wrap(table, RowData.maskMissingCells(values)));
        return new Cells(row, Expr.of(Tensor.wrap(table, values)), present, covariates, schema.units());
    }
}
