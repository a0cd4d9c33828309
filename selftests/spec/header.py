# SPDX-License-Identifier: GPL-2.0
"""Usage: header.py SPEC HEADER

Print C that compiles only if the header has the spec's numbers. Fail if the
header has a name that the spec lacks, or gives an attribute another type.
"""

import re
import sys

import yaml


def c_name(*parts):
    return '_'.join(('cgperf',) + parts).upper().replace('-', '_')


def attribute_prefix(spec, attribute_set):
    return ('a',) if attribute_set['name'] == spec['name'] else ('a', attribute_set['name'])


def numbers(spec):
    yield c_name('family-version'), spec.get('version', 1)
    for definition in spec['definitions']:
        if definition['type'] == 'const':
            yield c_name(definition['name']), definition['value']
        for i, entry in enumerate(definition.get('entries', [])):
            yield c_name(definition['name'], entry), 1 << i if definition['type'] == 'flags' else i

    lists = [(attribute_prefix(spec, s), s['attributes']) for s in spec['attribute-sets']]
    for prefix, items in lists + [(('cmd',), spec['operations']['list'])]:
        for number, item in enumerate(items, 1):
            yield c_name(*prefix, item['name']), number
        yield c_name(*prefix, 'max'), len(items)


def check_comments(spec, header):
    """The header gives each attribute's type in a comment."""
    for attribute_set in spec['attribute-sets']:
        for attribute in attribute_set['attributes']:
            name = c_name(*attribute_prefix(spec, attribute_set), attribute['name'])
            kind = attribute['type']
            if kind == 'pad':
                continue
            kind = f'array of {attribute["sub-type"]}' if kind == 'binary' else kind
            comment = re.search(rf'^\t{name}\b.*/\* (.*)', header, re.M)
            if not comment or not comment[1].startswith(kind):
                sys.exit(f'{name} is not described as {kind}')
            if ('repeated' in comment[1]) != attribute.get('multi-attr', False):
                sys.exit(f'only one side says that {name} is repeated')


def main(spec_path, header_path):
    with open(spec_path, encoding='utf-8') as file:
        spec = yaml.safe_load(file)
    with open(header_path, encoding='utf-8') as file:
        header = file.read()

    known = dict(numbers(spec))
    extra = set(re.findall(r'^(?:\t|#define )(CGPERF_\w+)', header, re.M)) - known.keys()
    if extra != {'CGPERF_FAMILY_NAME'}:
        sys.exit(f'not in the spec: {sorted(extra - {"CGPERF_FAMILY_NAME"})}')
    check_comments(spec, header)
    print(f'#include "{header_path}"')
    for name, number in known.items():
        print(f'_Static_assert({name} == {number}, "{name}");')


main(*sys.argv[1:])
