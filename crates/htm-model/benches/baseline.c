/* The usps preset as plain loops over narrow arrays: the yardstick for the model's speed.
 *
 * Usage: baseline TRAIN TEST, each a run of samples of one label byte and 256 pixel bytes.
 * scripts/bench-model.sh builds and runs it. docs/zeta.md states the algorithm.
 */
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    SIDE = 16, PAD = 2, MARGIN = PAD + 1, CANVAS = SIDE + 2 * MARGIN, INNER = 4,
    ELEMENTS = 2 * INNER * INNER, SCAN = 15, STRIDED = 8, WINDOWS = STRIDED * STRIDED,
    LEVEL_IMAGES = 256, COLUMNS = 256, THRESHOLD = 58, LOOK_BACK = 3, GROUPS = 16, GROUP_SIZE = 16,
    TOP_COLUMNS = 1024, CLASSES = 10, EPOCHS = 6, SCORE_MARGIN = 4000, MAX_SAMPLES = 100000, FREE = -1
};

typedef struct {
    uint8_t label, pixels[SIDE][SIDE];
} Sample;

static Sample train[MAX_SAMPLES], test[MAX_SAMPLES];

/* Learned state. Elements are stored plus 7, so that the compiler can use unsigned byte sums. */
static int columns, top_columns, seen[COLUMNS], group_of[COLUMNS], penalty[COLUMNS];
static int16_t fixed[COLUMNS][ELEMENTS], weight[CLASSES][TOP_COLUMNS];
static uint8_t centre[COLUMNS][ELEMENTS], tam[COLUMNS][COLUMNS], top[TOP_COLUMNS][WINDOWS];
static int groups, leftovers, tam_updates, weight_updates;

/* The image in hand. */
static uint8_t gx[CANVAS][CANVAS], gy[CANVAS][CANVAS], winning_group[WINDOWS];
static int16_t activation[TOP_COLUMNS];
static int score[CLASSES];

static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }
static int octave(int count) { return count > 1 ? 1 + octave(count / 2) : 0; }

static void filter(const Sample *sample) {
    int p[CANVAS][CANVAS] = {{0}};
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) p[y + MARGIN][x + MARGIN] = sample->pixels[y][x] >> 5;
    for (int y = 1; y < CANVAS - 1; y++)
        for (int x = 1; x < CANVAS - 1; x++) {
            int falling = p[y + 1][x + 1] - p[y - 1][x - 1], rising = p[y - 1][x + 1] - p[y + 1][x - 1];
            gx[y][x] = 7 + (falling + rising + 2 * (p[y][x + 1] - p[y][x - 1])) / 4;
            gy[y][x] = 7 + (falling - rising + 2 * (p[y + 1][x] - p[y - 1][x])) / 4;
        }
}

/* The window whose origin is (row - PAD, col - PAD), and its distance to every column. */
static void measure(int row, int col, uint8_t *restrict x, int *restrict distance) {
    for (int y = 0; y < INNER; y++) {
        memcpy(x + y * INNER, &gx[row + 2 + y][col + 2], INNER);
        memcpy(x + (INNER + y) * INNER, &gy[row + 2 + y][col + 2], INNER);
    }
    for (int k = 0; k < columns; k++) {
        int sum = 0;
        for (int e = 0; e < ELEMENTS; e++) sum += abs(x[e] - centre[k][e]);
        distance[k] = sum;
    }
}

static int arg_min(const int *values, int count) {
    int best = 0;
    for (int i = 1; i < count; i++)
        if (values[i] < values[best]) best = i;
    return best;
}

static void learn_columns(void) {
    for (int at = 0; at < SCAN * SCAN; at++) {
        uint8_t x[ELEMENTS];
        int distance[COLUMNS];
        measure(at / SCAN, at % SCAN, x, distance);
        int k = arg_min(distance, columns);
        int novel = columns == 0 || (distance[k] > THRESHOLD && columns < COLUMNS);
        if (novel) k = columns++;
        for (int e = 0; e < ELEMENTS; e++) {
            fixed[k][e] += novel ? 32 * x[e] + 16 : x[e] - centre[k][e];
            centre[k][e] = fixed[k][e] >> 5;
        }
    }
}

static void link_columns(int a, int b, int lag) {
    if (a == b) return;
    tam[a][b] = tam[b][a] = min(255, tam[a][b] + LOOK_BACK + 1 - lag);
    tam_updates++;
}

static void learn_tam(void) {
    int winner[SCAN][SCAN];
    for (int row = 0; row < SCAN; row++)
        for (int col = 0; col < SCAN; col++) {
            uint8_t x[ELEMENTS];
            int distance[COLUMNS];
            measure(row, col, x, distance);
            int k = winner[row][col] = arg_min(distance, columns);
            seen[k] = min(65535, seen[k] + 1);
            for (int lag = 1; lag <= LOOK_BACK; lag++) {
                if (col >= lag) link_columns(k, winner[row][col - lag], lag);
                if (row >= lag) link_columns(k, winner[row - lag][col], lag);
            }
        }
}

static int best_free(const int *grown, const int *merit) {
    int best = FREE;
    for (int k = 0; k < columns; k++)
        if (grown[k] == FREE && (best == FREE || merit[k] > merit[best])) best = k;
    return best;
}

static void group(void) {
    int grown[COLUMNS], row_sum[COLUMNS] = {0}, commonest[GROUPS] = {0}, member;
    for (int k = 0; k < columns; k++) {
        grown[k] = FREE;
        for (int j = 0; j < columns; j++) row_sum[k] += tam[k][j];
    }
    for (; groups < GROUPS && (member = best_free(grown, row_sum)) != FREE; groups++) {
        int links[COLUMNS] = {0};
        for (int size = 0; size < GROUP_SIZE; size++) {
            grown[member] = groups;
            for (int k = 0; k < columns; k++) links[k] += tam[member][k];
            member = best_free(grown, links);
            if (member == FREE || links[member] == 0) break;
        }
    }
    for (int k = 0; k < columns; k++) {
        int neighbour = k;
        if (grown[k] == FREE) {
            leftovers++;
            for (int j = 0; j < columns; j++)
                if (grown[j] != FREE && (neighbour == k || tam[k][j] > tam[k][neighbour])) neighbour = j;
        }
        group_of[k] = grown[neighbour];
        commonest[group_of[k]] = max(commonest[group_of[k]], seen[k]);
    }
    for (int k = 0; k < columns; k++) penalty[k] = 2 * (octave(commonest[group_of[k]]) - octave(seen[k]));
}

static void infer(int down, int right) {
    static const int quarter[4] = {255, 214, 180, 152};
    uint8_t cost[WINDOWS][GROUPS];
    for (int p = 0; p < WINDOWS; p++) {
        uint8_t x[ELEMENTS];
        int distance[COLUMNS], least[GROUPS];
        measure(p / STRIDED * 2 + down, p % STRIDED * 2 + right, x, distance);
        for (int g = 0; g < GROUPS; g++) least[g] = INT_MAX;
        for (int k = 0; k < columns; k++) least[group_of[k]] = min(least[group_of[k]], distance[k] + penalty[k]);
        int best = winning_group[p] = arg_min(least, GROUPS);
        for (int g = 0; g < GROUPS; g++) cost[p][g] = min(15, (least[g] - least[best]) >> 2);
    }
    int energy[TOP_COLUMNS], least = INT_MAX;
    for (int k = 0; k < top_columns; k++) {
        int sum = 0;
        for (int p = 0; p < WINDOWS; p++) sum += cost[p][top[k][p]];
        energy[k] = sum;
        least = min(least, sum);
    }
    for (int k = 0; k < top_columns; k++) {
        int u = (energy[k] - least) >> 3;
        activation[k] = u > 31 ? 0 : quarter[u & 3] >> (u >> 2);
    }
    for (int c = 0; c < CLASSES; c++) {
        int sum = 0;
        for (int k = 0; k < top_columns; k++) sum += activation[k] * weight[c][k];
        score[c] = sum;
    }
}

static void learn_top(int label, int epoch, int pattern) {
    static const int moves[5][2] = {{0, 0}, {0, 1}, {0, -1}, {1, 0}, {-1, 0}};
    const int *move = moves[(pattern + epoch) % 5];
    infer(move[0], move[1]);
    int rival = INT_MIN, refined = 0;
    for (int c = 0; c < CLASSES; c++) {
        int sign = c == label ? 1 : -1;
        if (c != label) rival = max(rival, score[c]);
        if (sign * score[c] > SCORE_MARGIN) continue;
        refined = 1;
        for (int k = 0; k < top_columns; k++)
            weight[c][k] = max(-127, min(127, weight[c][k] + sign * (activation[k] >> (6 + epoch / 3))));
    }
    weight_updates += refined;
    if (score[label] - rival <= SCORE_MARGIN && top_columns < TOP_COLUMNS) {
        memcpy(top[top_columns], winning_group, WINDOWS);
        weight[label][top_columns++] = 32;
    }
}

static int load(const char *path, Sample *samples) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        exit(2);
    }
    int count = fread(samples, sizeof *samples, MAX_SAMPLES, file);
    fclose(file);
    return count;
}

static double cpu_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: baseline TRAIN TEST\n", stderr);
        return 2;
    }
    int train_count = load(argv[1], train), test_count = load(argv[2], test), correct = 0;

    double start = cpu_seconds();
    for (int t = 0; t < min(train_count, LEVEL_IMAGES); t++) filter(&train[t]), learn_columns();
    for (int t = 0; t < min(train_count, LEVEL_IMAGES); t++) filter(&train[t]), learn_tam();
    group();
    for (int epoch = 0; epoch < EPOCHS; epoch++)
        for (int t = 0; t < train_count; t++) filter(&train[t]), learn_top(train[t].label, epoch, t);

    double trained = cpu_seconds();
    for (int t = 0; t < test_count; t++) {
        filter(&test[t]);
        infer(0, 0);
        int best = 0;
        for (int c = 1; c < CLASSES; c++)
            if (score[c] > score[best]) best = c;
        correct += best == test[t].label;
    }
    double tested = cpu_seconds();

    printf("answer columns=%d groups=%d leftovers=%d tam_updates=%d weight_updates=%d correct=%d\n",
           columns, groups, leftovers, tam_updates, weight_updates, correct);
    printf("train_seconds %.4f\nimages_per_second %.0f\n", trained - start, test_count / (tested - trained));
    return 0;
}
