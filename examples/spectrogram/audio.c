#include "audio.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <sndfile.h>

#include "complain.h"

enum { BLOCK_SAMPLES = 1 << 14 };

/* Files of floats may pass full scale; past this, the power would overflow. */
static const float max_sample = 1e12F;

/* The header's length is not trusted: a stream has none, and a cut file has less. */
static bool read_samples(audio *sound, SNDFILE *file, const char *path)
{
    float block[BLOCK_SAMPLES];
    const int channels = sound->channels;
    int64_t capacity = 0, frames;
    while ((frames = sf_readf_float(file, block, BLOCK_SAMPLES / channels)) > 0 &&
           !sf_error(file)) {
        if (sound->count + frames > capacity) {
            capacity = 2 * (sound->count + frames);
            float *grown = realloc(sound->samples, (size_t)(capacity * channels) * sizeof(float));
            if (!grown)
                return COMPLAIN("%s: no memory for %" PRId64 " samples", path, capacity);
            sound->samples = grown;
        }
        for (int64_t i = 0; i < frames * channels; i++)
            if (!(fabsf(block[i]) <= max_sample))
                return COMPLAIN("%s: sample %" PRId64 " is %g, which is out of range", path,
                                sound->count + i / channels, block[i]);
        memcpy(sound->samples + sound->count * channels, block,
               (size_t)(frames * channels) * sizeof(float));
        sound->count += frames;
    }
    if (sf_error(file))
        return COMPLAIN("%s: the audio is damaged: %s", path, sf_strerror(file));
    return sound->count > 0 || COMPLAIN("%s: the audio is empty: it has no samples", path);
}

bool audio_read(audio *sound, const char *path)
{
    *sound = (audio){0};
    struct stat status;
    if (stat(path, &status) != 0)
        return COMPLAIN("cannot read %s: %s", path, strerror(errno));
    if (S_ISDIR(status.st_mode))
        return COMPLAIN("cannot read %s: %s", path, strerror(EISDIR));
    if (S_ISREG(status.st_mode) && status.st_size == 0)
        return COMPLAIN("%s: the file is empty", path);

    SF_INFO info = {0};
    SNDFILE *file = sf_open(path, SFM_READ, &info);
    if (!file)
        return COMPLAIN("cannot read %s as audio: %s", path, sf_strerror(NULL));
    sound->rate = info.samplerate;
    sound->channels = info.channels;
    const bool ok = read_samples(sound, file, path);
    sf_close(file);
    return ok;
}

bool audio_write(const audio *sound, const char *path)
{
    SF_INFO info = {.samplerate = sound->rate,
                    .channels = sound->channels,
                    .format = SF_FORMAT_WAV | SF_FORMAT_PCM_16};
    SNDFILE *file = sf_open(path, SFM_WRITE, &info);
    if (!file)
        return COMPLAIN("cannot write %s: %s", path, sf_strerror(NULL));
    sf_command(file, SFC_SET_CLIPPING, NULL, SF_TRUE);
    const bool written = sf_writef_float(file, sound->samples, sound->count) == sound->count ||
                         COMPLAIN("cannot write %s: %s", path, sf_strerror(file));
    const int error = sf_close(file);
    return written && (!error || COMPLAIN("cannot write %s: %s", path, sf_error_number(error)));
}
