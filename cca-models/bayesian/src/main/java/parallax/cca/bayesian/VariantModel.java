package parallax.cca.bayesian;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import parallax.cca.FitRecord;
import parallax.cca.bayesian.BayesianEstimator.ModelDefinition;
import parallax.cca.bayesian.internal.smooth.FourierBasis;
import parallax.internal.rows.RowModel;
import parallax.numerics.internal.archive.ModelState;
import parallax.tensor.Dim;

/**
 * What a fit keeps of a user's model, or of a built-in one without closed forms: the graph of its rows, and what it takes to run the model's source again.
 *
 * @param factorCount the number of factors with which {@code rows} was made
 * @param isRotationFree whether any rotation of the factors is the same model
 * @param isBuiltIn whether the name of the method identifies the model
 */
record VariantModel(
        RowModel rows, List<ViewSchema> schemas, int factorCount, boolean isRotationFree, boolean isBuiltIn) {

    /** Its key among a fit's saved parameters. */
    static final String KEY = "variant";

    /** The same model over another dimension of factors; null if its function does not give that dimension. */
    static @Nullable VariantModel findWithFactors(ModelTemplate fitted, Dim factor) {
        ModelTemplate template =
                new ModelTemplate(fitted.definition(), fitted.options(), fitted.schemas(), factor.size());
        return template.findStructure(
                                template.createRowTemplate(RowModel.ROW_COUNT).trace())
                        .factor()
                        .equals(factor)
                ? new VariantModel(
                        RowModel.of(template::createRowTemplate),
                        template.schemas(),
                        factor.size(),
                        false,
                        !fitted.definition().isVariant())
                : null;
    }

    static VariantModel restore(
            FitRecord record, ModelState state, @Nullable ModelDefinition source, @Nullable FourierBasis basis) {
        List<ViewSchema> schemas = new ArrayList<>();
        for (ModelState view : state.parts("views", record.scalings().size())) {
            schemas.add(ViewSchema.restore(record.scalings().get(schemas.size()), view, basis));
        }
        ModelTemplate template =
                source == null ? null : new ModelTemplate(source, record.options(), schemas, state.count("factors"));
        return new VariantModel(
                RowModel.restore(
                        state.part("rows"), template == null ? null : template::createRowTemplate, record.method()),
                List.copyOf(schemas),
                state.count("factors"),
                state.flag("rotation_free"),
                state.has("built_in") && state.flag("built_in"));
    }

    ModelState toState() {
        return ModelState.builder()
                .parts("views", schemas.stream().map(ViewSchema::toState).toList())
                .part("rows", rows.toState())
                .number("factors", factorCount)
                .flag("rotation_free", isRotationFree)
                .flag("built_in", isBuiltIn)
                .build();
    }
}
