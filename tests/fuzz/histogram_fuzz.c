#include "nbody/format/histogram.h"
#include "nbody/score/score.h"
#include "nbody/score/warnings.h"
#include "tests/fuzz/fuzz.h"

/* The scorer takes whatever the reader lets through, so it is tried on that too. */
static void check_round_trip_and_score(const Histogram *histogram, bool ecsv)
{
    FILE *stream = fuzz_stream();
    histogram_write(stream, histogram, &(HistogramOutput){.ecsv = ecsv});
    Text text = fuzz_read_back(stream);
    Histogram back;
    Status status = {0};
    EXPECT(histogram_parse(&back, &text, NULL, &status));
    EXPECT(histogram_size(&back) == histogram_size(histogram) && back.columns == histogram->columns);
    EXPECT(back.total == histogram->total && (!ecsv || back.bins[0].lambda == histogram->bins[0].lambda));

    Score score;
    Comparison comparison =
        comparison_of_files(histogram, &back, EVERY_COMPONENT, histogram->total % 2 ? RULES_1_93 : RULES_NEWEST);
    EXPECT(score_compare(&comparison, &back, &score, &status));
    score_warn_about_data(&comparison);
    score_warn_about_model_grid(histogram, histogram);
    comparison.method = SHAPE_SAHA;
    score_warn_about_empty_bins(&comparison, histogram);
    histogram_free(&back);
    text_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Text text;
    if (!fuzz_text(&text, data, size))
        return 0;
    Histogram histogram;
    Status status = {0};
    if (fuzz_outcome(histogram_parse(&histogram, &text, NULL, &status), &status)) {
        check_round_trip_and_score(&histogram, size % 2);
        histogram_free(&histogram);
    }
    text_free(&text);
    return 0;
}
