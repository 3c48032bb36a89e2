/* A host's callbacks. They ask for each bus access on stdout and take the answer from stdin;
 * driver.rs is the other end, with the running cores. One core must be named `lab`. */

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) \
    if (!(condition)) fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), exit(1)

static int is_stuck, drops_a_beat;
static unsigned long accesses;

/* Gives the number that the other end answers, where -1 is SLVERR. */
static long long answer(void) {
    long long value;
    accesses++;
    fflush(stdout);
    CHECK(scanf("%lld", &value) == 1);
    return value;
}

static int read_register(void *core, uint32_t offset, uint32_t *value) {
    printf("%s read %lu\n", (char *)core, (unsigned long)offset);
    const long long word = answer();
    *value = (uint32_t)word;
    if (is_stuck && offset == LAB_REG_STATUS) *value |= LAB_STATUS_BUSY_MASK;
    return word < 0;
}

static int write_register(void *core, uint32_t offset, uint32_t value) {
    printf("%s write %lu %lu\n", (char *)core, (unsigned long)offset, (unsigned long)value);
    return answer() < 0;
}

static int send_packet(void *core, const uint8_t *bytes, size_t count) {
    printf("%s send", (char *)core);
    for (size_t at = drops_a_beat ? LAB_INPUT_BEAT_BYTES : 0; at < count; at++) printf(" %d", bytes[at]);
    printf("\n");
    return answer() < 0;
}

static int receive_packet(void *core, uint8_t *bytes, size_t count) {
    printf("%s receive\n", (char *)core);
    CHECK(answer() == (long long)count);
    for (size_t at = 0; at < count; at++) bytes[at] = (uint8_t)answer();
    return 0;
}
