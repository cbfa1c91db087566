#include "common/cl/names.h"

#include <ctype.h>

#include "common/base/array.h"

bool name_starts_with(const char *text, const char *start)
{
    for (; *start; text++, start++)
        if (tolower((unsigned char)*text) != tolower((unsigned char)*start))
            return false;
    return true;
}

bool name_mentions(const char *text, const char *word)
{
    for (const char *at = text; *at; at++)
        if ((at == text || !isalpha((unsigned char)at[-1])) && name_starts_with(at, word))
            return true;
    return false;
}

DeviceVendor vendor_named(const char *name)
{
    static const struct {
        const char *word;
        DeviceVendor vendor;
    } words[] = {
        {"nvidia", VENDOR_NVIDIA}, {"amd", VENDOR_AMD},     {"advanced micro", VENDOR_AMD},
        {"ati", VENDOR_AMD},       {"intel", VENDOR_INTEL}, {"apple", VENDOR_APPLE},
    };
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (name_mentions(name, words[i].word))
            return words[i].vendor;
    return VENDOR_OTHER;
}

bool is_made_by(const DeviceInfo *info, const char *name)
{
    const DeviceVendor vendor = vendor_named(name);
    return vendor == VENDOR_OTHER ? name_mentions(info->vendor_name, name) : info->is_gpu && info->vendor == vendor;
}
