// C++ exceptions that pass through virtual calls and destructors. Only the first thread throws,
// since the library keeps one list of exceptions.
extern "C" {
#include "work.h"
}

namespace {

struct Lock {
    ~Lock() {
        result = result + 1;
    }
};

struct Field {
    virtual void parse(unsigned value) = 0;
};

struct Number : Field {
    SEPARATE void parse(unsigned value) override {
        Lock lock;
        for (unsigned i = 0; i < 40; i++)
            result = result + i;
        if (value % 2)
            throw value;
    }
};

SEPARATE void parse_record(Field *volatile field, unsigned value) {
    Lock lock;
    field->parse(value);
}

SEPARATE void parse_file(unsigned value) {
    Number number;
    try {
        parse_record(&number, value);
    } catch (unsigned bad) {
        result = bad;
    }
}

} // namespace

void first_thread_work(unsigned round) {
    parse_file(round);
    result = result + 1; // prevents a tail call
}

void second_thread_work(unsigned round) {
    parse_file(2 * round);
    result = result + 1; // prevents a tail call
}

void interrupt_work(unsigned round) {
    result = result + round;
}
