/* A host of one streaming core. The steps in data.h continue those that made its model. */

#include <math.h>
#include <string.h>

#include "driver/lab_driver.h"
#include "model/lab_model.h"
#include "data.h"
#include "pipe.h"

static lab_device lab;
static uint32_t saved[LAB_STATE_MAX_WORDS];

static void check_steps(size_t first, size_t end) {
    for (size_t at = first; at < end; at++) {
        lab_result result;
        memset(&result, 0, sizeof result);
        CHECK(lab_step(&lab, &inputs[at], &result) == LAB_OK);
        CHECK(!memcmp(&result, &results[at], sizeof result));
    }
}

static void learns_saves_and_resumes(void) {
    size_t words;
    check_steps(0, TRAINED);
    CHECK(lab_save_state(&lab, saved, LAB_STATE_MAX_WORDS, &words) == LAB_OK);
    CHECK(words == LAB_MODEL_WORDS && !memcmp(saved, lab_model, sizeof lab_model));
    CHECK(lab_enter(&lab, LAB_PHASE_CLEAR) == LAB_OK);
    check_steps(0, 2);
    CHECK(lab_load_state(&lab, lab_model, LAB_MODEL_WORDS) == LAB_OK);
    check_steps(TRAINED, sizeof inputs / sizeof inputs[0]);
}

static void scales_as_htmgen_does(void) {
    for (size_t at = 0; at < sizeof numbers / sizeof numbers[0]; at++) {
        CHECK(lab_scalar_word(numbers[at], LAB_FIELD0_LOW, LAB_FIELD0_HIGH) == words_of_numbers[at]);
    }
    CHECK(lab_scalar_word(NAN, 0, 1) == 0);
    CHECK(lab_scalar_value(65535, LAB_FIELD0_LOW, LAB_FIELD0_HIGH) == 40);
    for (uint32_t day = 0; day < 14; day++) CHECK(lab_cyclic_word(day, 7) * 7u >> 16 == day % 7);
    CHECK(!strcmp(lab_field2_names[1], "\"on\" */") && !strcmp(lab_class_names[0], "calm"));
}

static void reports_faults(void) {
    lab_input wrong = inputs[0];
    lab_result result;
    const unsigned long before = accesses;
    wrong.label = LAB_CLASSES;
    CHECK(lab_send_step(&lab, &wrong) == LAB_ERROR_ARGUMENT);
    CHECK(lab_enter(&lab, 3) == LAB_ERROR_ARGUMENT);
    saved[LAB_MODEL_WORDS / 2] ^= 1;
    CHECK(lab_load_state(&lab, saved, LAB_MODEL_WORDS) == LAB_ERROR_STATE);
    CHECK(accesses == before);

    drops_a_beat = 1;
    CHECK(lab_step(&lab, &inputs[0], &result) == LAB_ERROR_PACKET);
    is_stuck = 1;
    lab.max_polls = 50;
    CHECK(lab_enter(&lab, LAB_PHASE_IDLE) == LAB_ERROR_TIMEOUT);
}

int main(void) {
    const lab_bus bus = {"lab", read_register, write_register, send_packet, receive_packet};
    CHECK(lab_init(&lab, &bus) == LAB_OK);
    learns_saves_and_resumes();
    scales_as_htmgen_does();
    reports_faults();
    return 0;
}
