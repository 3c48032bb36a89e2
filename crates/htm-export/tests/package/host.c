/* A host of two cores: `lab` learns, and `field` only classifies. */

#include <string.h>

#include "data.h"
#include "driver/field_driver.h"
#include "driver/lab_driver.h"
#include "model/field_model.h"
#include "model/lab_model.h"
#include "pipe.h"

static lab_device lab;
static field_device field;
static uint32_t saved[LAB_STATE_MAX_WORDS];
static size_t words;

#define CHECK_RESULTS(core) \
    for (size_t test = 0; test < TESTS; test++) { \
        core##_result result; \
        CHECK(core##_classify(&core, test_images + test * LAB_PIXELS, &result) == 0); \
        CHECK(result.best_class == model_classes[test]); \
        CHECK(!memcmp(result.beliefs, model_beliefs + test * LAB_CLASSES, sizeof result.beliefs)); \
    }

static void connects(void) {
    lab_bus to_lab = {"field", read_register, write_register, send_packet, receive_packet};
    const field_bus to_field = {"field", read_register, write_register, send_packet, receive_packet};
    CHECK(lab_init(&lab, &to_lab) == LAB_ERROR_WRONG_CORE);
    to_lab.context = "lab";
    CHECK(lab_init(&lab, &to_lab) == LAB_OK);
    CHECK(field_init(&field, &to_field) == FIELD_OK);
}

static void check_lab_equals_the_model(void) {
    CHECK(lab_save_state(&lab, saved, LAB_STATE_MAX_WORDS, &words) == LAB_OK);
    CHECK(words == LAB_MODEL_WORDS && !memcmp(saved, lab_model, sizeof lab_model));
    CHECK_RESULTS(lab)
}

static void trains(void) {
    lab_result result;
    CHECK(lab_classify(&lab, test_images, &result) == LAB_ERROR_UNTRAINED);
    /* A second training must forget the first. */
    CHECK(lab_train(&lab, test_images, labels, 2) == LAB_OK);
    CHECK(lab_train(&lab, images, labels, sizeof labels) == LAB_OK);
    check_lab_equals_the_model();
}

static void moves_states(void) {
    CHECK(field_load_state(&field, saved, LAB_STATE_MAX_WORDS) == FIELD_OK);
    CHECK_RESULTS(field)
    CHECK(field_save_state(&field, saved, FIELD_STATE_MAX_WORDS, &words) == FIELD_OK);
    CHECK(words == FIELD_MODEL_WORDS && !memcmp(saved, field_model, sizeof field_model));

    CHECK(lab_enter(&lab, LAB_PHASE_CLEAR, 0) == LAB_OK);
    CHECK(lab_load_state(&lab, field_model, FIELD_MODEL_WORDS) == LAB_OK);
    CHECK_RESULTS(lab)
    CHECK(lab_load_state(&lab, lab_model, LAB_MODEL_WORDS) == LAB_OK);
    check_lab_equals_the_model();
}

static void refuses_bad_input_without_touching_the_core(void) {
    const uint8_t bad_labels[] = {0, LAB_CLASSES};
    const unsigned long before = accesses;
    for (size_t at = 0; at < LAB_MODEL_WORDS; at++) {
        saved[at] ^= 4;
        CHECK(lab_load_state(&lab, saved, LAB_STATE_MAX_WORDS) == LAB_ERROR_STATE);
        saved[at] ^= 4;
        CHECK(lab_load_state(&lab, saved, at) == LAB_ERROR_STATE);
    }
    CHECK(lab_train(&lab, images, bad_labels, 2) == LAB_ERROR_ARGUMENT);
    CHECK(lab_train(&lab, images, labels, 0) == LAB_ERROR_ARGUMENT);
    CHECK(lab_enter(&lab, 256, 0) == LAB_ERROR_ARGUMENT);
    CHECK(accesses == before);
}

static void reports_faults(void) {
    lab_result result;
    const size_t last = LAB_MODEL_WORDS - 1;
    saved[last] = 7;
    CHECK(lab_save_state(&lab, saved, last, &words) == LAB_ERROR_ARGUMENT && saved[last] == 7);
    CHECK(lab_save_state(&lab, saved, last + 1, &words) == LAB_OK);
    CHECK(field_enter(&field, LAB_PHASE_GROUP, 0) == FIELD_ERROR_BUS);

    drops_a_beat = 1;
    CHECK(lab_classify(&lab, test_images, &result) == LAB_ERROR_PACKET);
    CHECK(lab_train(&lab, images, labels, 2) == LAB_ERROR_PACKET);
    is_stuck = 1;
    lab.max_polls = 50;
    CHECK(lab_enter(&lab, LAB_PHASE_IDLE, 0) == LAB_ERROR_TIMEOUT);
}

int main(void) {
    connects();
    trains();
    moves_states();
    refuses_bad_input_without_touching_the_core();
    reports_faults();
    return 0;
}
