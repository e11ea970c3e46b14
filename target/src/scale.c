/* Multiplies and divides with 64 bits in between. */
#include "scale.h"

uint64_t scfw_scale(uint32_t value, uint32_t multiplier, uint32_t divisor) {
    if (multiplier == divisor)
        return value;
    uint64_t product = (uint64_t)value * multiplier;
    uint32_t high = (uint32_t)(product >> 32);
    uint32_t low = (uint32_t)product;
    if (high == 0)
        return low / divisor;

    /* Long division: the high half at once, and the low half bit by bit. */
    uint64_t quotient = high / divisor;
    uint64_t remainder = high % divisor;
    for (int bit = 31; bit >= 0; bit--) {
        remainder = remainder * 2 + ((low >> bit) & 1);
        quotient *= 2;
        if (remainder >= divisor) {
            remainder -= divisor;
            quotient++;
        }
    }
    return quotient;
}
