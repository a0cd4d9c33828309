# SPDX-License-Identifier: GPL-2.0
#
# Checks that find faults. Those turned off object to kernel style, or want
# C11's Annex K, which glibc does not have.
Checks: >
  bugprone-*, clang-analyzer-*, misc-redundant-expression, readability-misleading-indentation,
  readability-suspicious-call-argument, cert-env33-c, cert-err34-c, cert-flp30-c,
  -bugprone-easily-swappable-parameters, -bugprone-reserved-identifier,
  -bugprone-narrowing-conversions, -bugprone-implicit-widening-of-multiplication-result,
  -bugprone-macro-parentheses, -bugprone-sizeof-expression, -bugprone-branch-clone,
  -bugprone-suspicious-include, -bugprone-suspicious-string-compare,
  -clang-analyzer-security.insecureAPI.DeprecatedOrUnsafeBufferHandling
WarningsAsErrors: '*'
HeaderFilterRegex: '/(user|selftests)/'
