#include "base/letters.h"

#include <limits.h>
#include <locale.h>
#include <wchar.h>
#include <wctype.h>

#include "base/object.h"

struct letter_cases {
  object_header base;
  locale_t utf8;
  VEC(char) converted;
};

static void close_cases(void *self) {
  const letter_cases *cases = self;
  if (cases->utf8) freelocale(cases->utf8);
}

weft_status letter_cases_create(weft_context *ctx, letter_cases **out) {
  OWNED letter_cases *cases = NULL;
  TRY(OBJECT_CREATE(ctx, cases, close_cases));
  cases->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
  if (!cases->utf8) return FAIL(ctx, WEFT_ERROR_IO, "cannot load the locale C.UTF-8");
  *out = weft_retain(cases);
  return WEFT_OK;
}

static size_t convert_character(span character, bool to_upper, char *out) {
  mbstate_t state = {0};
  wchar_t wide;
  if (mbrtowc(&wide, character.data, character.length, &state) == character.length) {
    return wcrtomb(out, (wchar_t)(to_upper ? towupper(wide) : towlower(wide)), &state);
  }
  memcpy(out, character.data, character.length);
  return character.length;
}

weft_status change_case(weft_context *ctx, letter_cases *cases, bool to_upper, span *text) {
  TRY(VEC_RESERVE(object_arena(ctx, cases), cases->converted, (text->length + 1) * MB_LEN_MAX));
  locale_t previous = uselocale(cases->utf8);
  size_t length = 0;
  for (span character; span_next_character(text, &character);) {
    length += convert_character(character, to_upper, cases->converted.data + length);
  }
  uselocale(previous);
  *text = (span){cases->converted.data, length};
  return WEFT_OK;
}
