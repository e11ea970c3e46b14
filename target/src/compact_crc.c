/* The CRC of the lines and of the code. */
#include "compact.h"

uint32_t scfw_crc_byte(uint32_t crc, unsigned byte) {
    /* The remainders of four bits by the polynomial 0xedb88320: 64 bytes, where a table for eight
     * bits takes 1 KiB. */
    static const uint32_t remainders[16] = {
        0x00000000, 0x1db71064, 0x3b6e20c8, 0x26d930ac, 0x76dc4190, 0x6b6b51f4,
        0x4db26158, 0x5005713c, 0xedb88320, 0xf00f9344, 0xd6d6a3e8, 0xcb61b38c,
        0x9b64c2b0, 0x86d3d2d4, 0xa00ae278, 0xbdbdf21c,
    };
    crc ^= byte & 0xff;
    crc = (crc >> 4) ^ remainders[crc & 0xf];
    return (crc >> 4) ^ remainders[crc & 0xf];
}
