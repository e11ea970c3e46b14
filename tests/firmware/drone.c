/* The application of samples/drone.elf: a made-up flight controller with phases and one spike. It
 * takes the place of yardstick.c and yardstick_threads.c, and so gets a kernel, a UART and the
 * sampler. */
#include "yardstick.h"
#include "yardstick_kernel.h"
#include "yardstick_threads.h"

#include "scfw_mark.h"

#define NOT_INLINED __attribute__((noinline))

/* In ticks, which are milliseconds. The recording starts soon after tick 100. */
enum {
    CALIBRATE_AT = 200,
    TAKE_OFF_AT = 1500,
    SAVE_AT = 3700,
    LAND_AT = 5100,
    CONTROL_PERIOD = 2,
    NAVIGATION_PERIOD = 50,
    RADIO_PERIOD = 23,
    LOG_PERIOD = 400,
};

/* These sizes only set how long each part takes. */
enum { AXES = 3, TAPS = 48, STATES = 9, MOTORS = 4, PACKET_SIZE = 250, PAGE_SIZE = 1024 };
enum { WAYPOINTS = 600, SECTOR_PAGES = 64, HISTORY = 24, CALIBRATION_ROUNDS = 5 };
/* Fixed-point numbers have this many bits after the point. */
enum { FRACTION_BITS = 12 };

typedef enum { PARKED, CALIBRATING, FLYING, LANDING } flight_phase;

static volatile flight_phase phase;
static volatile bool has_settings_to_save;
static kernel_event *control_is_due;
static kernel_event *navigation_is_due;
static kernel_event *radio_is_due;
static kernel_event *log_is_due;

/* They stand for peripherals, and keep the compiler from dropping any work. */
static volatile int32_t bus_data, motor_speeds[MOTORS];
static volatile int32_t gyro[AXES][TAPS], attitude[AXES], covariance[STATES][STATES];
static volatile uint8_t packet[PACKET_SIZE], page[PAGE_SIZE];

NOT_INLINED static void spi_transfer(unsigned bytes) {
    for (unsigned i = 0; i < bytes; i++)
        bus_data = bus_data + 1;
}

NOT_INLINED static void read_gyro(uint32_t tick) {
    spi_transfer(AXES * TAPS);
    for (unsigned axis = 0; axis < AXES; axis++)
        gyro[axis][tick % TAPS] = bus_data % TAPS;
}

NOT_INLINED static int32_t fir_filter(const volatile int32_t *readings) {
    int32_t sum = 0;
    for (int32_t tap = 0; tap < TAPS; tap++)
        sum += readings[tap] * (TAPS - tap);
    return sum >> FRACTION_BITS;
}

NOT_INLINED static void estimate_attitude(void) {
    for (unsigned axis = 0; axis < AXES; axis++)
        attitude[axis] = fir_filter(gyro[axis]);
}

NOT_INLINED static void estimate_bias(void) {
    for (unsigned round = 0; round < CALIBRATION_ROUNDS * AXES; round++)
        attitude[round % AXES] = fir_filter(gyro[round % AXES]);
}

NOT_INLINED static void multiply_matrices(void) {
    for (unsigned row = 0; row < STATES; row++) {
        for (unsigned column = 0; column < STATES; column++) {
            int32_t sum = 0;
            for (unsigned i = 0; i < STATES; i++)
                sum += covariance[row][i] * covariance[i][column];
            covariance[row][column] = sum >> FRACTION_BITS;
        }
    }
}

NOT_INLINED static void kalman_update(void) {
    multiply_matrices();
    for (unsigned axis = 0; axis < AXES; axis++)
        covariance[axis][axis] = attitude[axis];
}

NOT_INLINED static void drive_motors(void) {
    for (unsigned motor = 0; motor < MOTORS; motor++) {
        motor_speeds[motor] = attitude[motor % AXES];
        spi_transfer(TAPS);
    }
}

static void control_thread(void) {
    for (;;) {
        kernel_wait(control_is_due);
        estimate_attitude();
        if (phase == CALIBRATING)
            estimate_bias();
        if (phase == FLYING)
            kalman_update();
        if (phase >= FLYING)
            drive_motors();
    }
}

NOT_INLINED static int32_t square_root(int32_t square) {
    int32_t root = 0;
    while (root * root < square)
        root++;
    return root;
}

NOT_INLINED static void plan_route(void) {
    for (int32_t waypoint = 0; waypoint < WAYPOINTS; waypoint++)
        bus_data = square_root(waypoint);
}

NOT_INLINED static void find_landing_site(void) {
    for (unsigned axis = 0; axis < AXES; axis++)
        plan_route();
}

static void navigation_thread(void) {
    for (;;) {
        kernel_wait(navigation_is_due);
        if (phase == FLYING)
            plan_route();
        if (phase == LANDING)
            find_landing_site();
    }
}

NOT_INLINED static uint32_t crc32(const volatile uint8_t *bytes, unsigned size) {
    const uint32_t polynomial = 0xedb88320; /* Ethernet's, reflected */
    uint32_t crc = UINT32_MAX;
    for (unsigned i = 0; i < size; i++) {
        crc ^= bytes[i];
        for (unsigned bit = 0; bit < 8; bit++)
            crc = (crc & 1) ? (crc >> 1) ^ polynomial : crc >> 1;
    }
    return ~crc;
}

NOT_INLINED static void send_telemetry(void) {
    packet[0] = (uint8_t)crc32(packet, PACKET_SIZE);
    spi_transfer(PACKET_SIZE);
}

static void radio_thread(void) {
    for (;;) {
        kernel_wait(radio_is_due);
        send_telemetry();
    }
}

NOT_INLINED static void compress_log(void) {
    for (unsigned i = HISTORY; i < PAGE_SIZE; i++)
        for (unsigned back = 1; back < HISTORY; back++)
            if (page[i] == page[i - back])
                page[i] = (uint8_t)back;
}

NOT_INLINED static void write_page(void) {
    page[0] = (uint8_t)crc32(page, PAGE_SIZE);
    spi_transfer(PAGE_SIZE);
}

/* The spike: it rewrites a whole sector of flash, and starves the threads below it. */
NOT_INLINED static void save_settings(void) {
    for (unsigned i = 0; i < SECTOR_PAGES; i++)
        write_page();
    has_settings_to_save = false;
}

static void storage_thread(void) {
    for (;;) {
        kernel_wait(log_is_due);
        if (has_settings_to_save)
            save_settings();
        compress_log();
        write_page();
    }
}

yardstick_settings settings = {.uart_has_interrupt = 1, .typed_command = "scfw stream 6000 100\n"};

void yardstick_start(uint32_t control_period_us) {
    (void)control_period_us;
    clock_start();
}

/* Nothing is measured here. */
void yardstick_watch(const volatile bool *is_recording) {
    (void)is_recording;
}

void threads_start(void) {
    control_is_due = kernel_new_event();
    navigation_is_due = kernel_new_event();
    radio_is_due = kernel_new_event();
    log_is_due = kernel_new_event();
    kernel_new_thread("control", control_thread, PRIORITY_CONTROL);
    kernel_new_thread("storage", storage_thread, PRIORITY_MASKED);
    kernel_new_thread("radio", radio_thread, PRIORITY_LOGGING);
    kernel_new_thread("navigation", navigation_thread, PRIORITY_HOG);
}

static void start_phase(flight_phase next, const char *name) {
    phase = next;
    scfw_mark(name);
}

static void follow_flight_plan(uint32_t tick) {
    if (tick == CALIBRATE_AT)
        start_phase(CALIBRATING, "calibrate");
    if (tick == TAKE_OFF_AT)
        start_phase(FLYING, "fly");
    if (tick == SAVE_AT)
        has_settings_to_save = true;
    if (tick == LAND_AT)
        start_phase(LANDING, "land");
}

void threads_tick(void) {
    static uint32_t tick;
    tick++;
    read_gyro(tick);
    follow_flight_plan(tick);
    if (tick % CONTROL_PERIOD == 0)
        kernel_signal(control_is_due);
    if (tick % NAVIGATION_PERIOD == 0)
        kernel_signal(navigation_is_due);
    if (tick % RADIO_PERIOD == 0)
        kernel_signal(radio_is_due);
    if (tick % LOG_PERIOD == 0)
        kernel_signal(log_is_due);
}
