#include "cli/json.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum { LAST_CODE_POINT = 0x10FFFF };

static bool is_ascii(const char *text) {
  while (*text && (unsigned char)*text < 0x80) {
    text++;
  }
  return *text == '\0';
}

/* In the calling thread's locale. */
static char *escape_stray_bytes(const char *text) {
  const char *end = text + strlen(text);
  char *escaped = malloc((end - text) * strlen("\\udc80") + 1);
  if (!escaped) return NULL;
  char *cursor = escaped;
  while (text < end) {
    wchar_t code;
    const size_t length = mbrtowc(&code, text, end - text, &(mbstate_t){0});
    if (length <= (size_t)(end - text) && code <= LAST_CODE_POINT) {
      cursor = mempcpy(cursor, text, length);
      text += length;
    } else {
      cursor += sprintf(cursor, "\\udc%02x", (unsigned char)*text++);
    }
  }
  *cursor = '\0';
  return escaped;
}

char *json_print(const cJSON *value, bool is_indented) {
  char *text = is_indented ? cJSON_Print(value) : cJSON_PrintUnformatted(value);
  if (!text || is_ascii(text)) return text;
  locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
  if (!utf8) return text;
  locale_t previous = uselocale(utf8);
  char *escaped = escape_stray_bytes(text);
  uselocale(previous);
  freelocale(utf8);
  free(text);
  return escaped;
}
