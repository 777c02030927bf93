// Compiles or validates many shaders in one process, since starting glslang takes longer than a small shader does.
//
//   batch compile     each item is a GLSL compute shader; each answer its SPIR-V, or the compiler's complaint
//   batch validate    each item is SPIR-V; each answer is empty, or the validator's complaint
//
// An item on standard input is two words, the minor version of Vulkan and a length in bytes, and then the bytes.
// An answer on standard output is the same, with 1 for success or 0 in place of the version.
#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <spirv-tools/libspirv.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void answer(uint32_t succeeded, const void *bytes, uint32_t length) {
  const uint32_t head[] = {succeeded, length};
  fwrite(head, sizeof head, 1, stdout);
  fwrite(bytes, 1, length, stdout);
}

static void complain(const char *text) { answer(0, text, strlen(text)); }

static void compile(uint32_t minor, const char *source) {
  const uint32_t spirvMinor[] = {0, 3, 5, 6};
  const glslang_input_t input = {
    .language = GLSLANG_SOURCE_GLSL, .stage = GLSLANG_STAGE_COMPUTE, .code = source,
    .client = GLSLANG_CLIENT_VULKAN, .client_version = 1 << 22 | minor << 12,
    .target_language = GLSLANG_TARGET_SPV, .target_language_version = 1 << 16 | spirvMinor[minor] << 8,
    .default_version = 460, .default_profile = GLSLANG_NO_PROFILE, .resource = glslang_default_resource(),
    .messages = GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT};
  glslang_shader_t *shader = glslang_shader_create(&input);
  glslang_program_t *program = glslang_program_create();
  glslang_program_add_shader(program, shader);
  if (!glslang_shader_preprocess(shader, &input) || !glslang_shader_parse(shader, &input)) {
    complain(glslang_shader_get_info_log(shader));
  } else if (!glslang_program_link(program, input.messages)) {
    complain(glslang_program_get_info_log(program));
  } else {
    glslang_program_SPIRV_generate_with_options(program, input.stage, &(glslang_spv_options_t){.disable_optimizer = true});
    answer(1, glslang_program_SPIRV_get_ptr(program), 4 * glslang_program_SPIRV_get_size(program));
  }
  glslang_program_delete(program);
  glslang_shader_delete(shader);
}

static void validate(uint32_t minor, const uint32_t *words, size_t count) {
  const spv_target_env environments[] = {SPV_ENV_VULKAN_1_0, SPV_ENV_VULKAN_1_1, SPV_ENV_VULKAN_1_2, SPV_ENV_VULKAN_1_3};
  spv_context context = spvContextCreate(environments[minor]);
  spv_diagnostic diagnostic = 0;
  if (spvValidateBinary(context, words, count, &diagnostic) == SPV_SUCCESS) answer(1, "", 0);
  else complain(diagnostic ? diagnostic->error : "invalid");
  spvDiagnosticDestroy(diagnostic);
  spvContextDestroy(context);
}

int main(int argc, char **argv) {
  const int compiles = argc > 1 && !strcmp(argv[1], "compile");
  if (compiles) glslang_initialize_process();
  for (uint32_t head[2]; fread(head, sizeof head, 1, stdin);) {
    void *item = calloc(head[1] + 1, 1);
    if (head[0] > 3 || fread(item, 1, head[1], stdin) != head[1]) return 2;
    if (compiles) compile(head[0], item);
    else validate(head[0], item, head[1] / 4);
    free(item);
  }
  return 0;
}
