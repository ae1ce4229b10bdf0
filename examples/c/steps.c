/* Learns a procedure, and prints the segments of its recordings.
 *
 *     cc steps.c $(pkg-config --cflags --libs stepwise) -o steps
 *     ./steps RECORDINGS PROCEDURE
 */
#include <stdio.h>
#include <stepwise/stepwise.h>

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: steps RECORDINGS PROCEDURE\n", stderr);
        return 2;
    }
    const char *inputs[] = {argv[1], NULL};
    StwContext *context = stw_context_new();
    StwOptions *options = stw_options_new();
    stw_options_set(options, "backbone", "basic"); /* it needs no download */

    StwResult *result = NULL;
    StwStatus status = stw_learn(context, inputs, argv[2], options, NULL);
    if (status == STW_OK)
        status = stw_segment(context, argv[2], inputs, NULL, &result);
    if (status != STW_OK)
        fprintf(stderr, "%s\n", stw_context_error(context));

    StwSegment segment;
    for (size_t i = 0; result && stw_result_segment(result, i, &segment); i++)
        printf("%s %6.2f %6.2f %s\n", segment.recording, segment.start, segment.end, segment.step);
    stw_result_free(result);
    stw_options_free(options);
    stw_context_free(context);
    return status == STW_OK ? 0 : 1;
}
