import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chatmemory.masking import NEVER_STORED, Kind, mask

# The identifier stands between « and ». All are invented.
IDENTIFIERS = {
    Kind.PHONE: """
        «010-5550-7261»이야
        급하면«01055507261»로
        «010 5550 7261» 2시 이후에
        «010.5550.7261».
        «010 - 5550 - 7261»
        «010–5550—7261»
        «010ㅡ5550ㅡ7261»
        «010·5550·7261»
        «010/5550/7261»
        «010-55507261»
        «010)5550-7261»
        «０１０ ５５５０ ７２６１»번
        «010\u200b-55\u200d50-\ufeff7261»\u200b끝
        «010\u00a05550\u30007261»
        «0 1 0 5 5 5 0 7 2 6 1»
        «공일공 오오오공 칠이육일»이야
        «공일공-5550-7261»
        «O1O-555O-7261»
        삐삐 시절 «016-555-7261»
        관리인(«010-5550-7261»)
        1.«010-5550-7261»
        tel«010-5550-7261»
        주문번호랑 «010-5550-7261»
        «02-555-7261»
        «(02) 5550-7261»
        «02)555-7261»
        «0425557261»
        «070-5550-7261»
        «0507-5550-7261»
        «+82 (0)10 5550 7261»
        «(+82) 10-5550-7261»
        «+82 010 5550 7261»
        «82-10-5550-7261»
        «+82 51 555 7261»
        «(206)555-0119»
        «206-555-0119»
        «555-555-0119»
        «1-800-555-0119»
        it's «206 555 0119» now
        it's «2065550119» now
        the package guy is on «206-555-0119»
        «+1 (206) 555-0119» 24 hours a day
        call «555-0119» after six
        «+44 20 7946 0321»
        «+44 (0)7700 900321»
        «+81-90-5550-7261»
        «+33 6 39 98 12 34»
        «0044 20 7946 0321»
        my mobile is «07700 900321»
        전화는 «5550-7261» 앞은 똑같아
    """,
    Kind.EMAIL: """
        메일은«bo.ram_7@example.co.kr»이야
        <«Ida+Lists@Mail.Example.ORG»>
        write to «o'dell@example.com».
        '«ida@example.com»'
        well...«ida@example.com»
        «ｉｄａ＠ｅｘａｍｐｌｅ．ｃｏｍ»
        «ida\u200b@example.com»
        «01055507261@example.com»
        «ida @ example.com»
        «ida [at] example [dot] com»
        «ida at example dot com»
        «ida골뱅이example.com»
        «boram7@naver»로
        «보람@example.com»
        «josé@example.es»
    """,
    Kind.REGISTRATION: """
        «870214-1000016»입니다
        «8702141000016»
        «870214 1000016»
        «870214 – 1000016»
        «８７０２１４－１００００１６»
        «040930-4000017»
        외국인등록번호 «920708-6000018»
        은행에서 본인 확인한다고 해서 «8702141000016» 불러줌
        주민번호 «871314-9000016»
        주민번호 뒷자리는 «1000016»
        «219-09-9999»
        my ssn is «219099999»
    """,
    Kind.CARD: """
        «4012 8888 8888 1881» 09/29
        «4012-8888-8888-1881»로
        «4012888888881881»
        «40128888 88881881»
        «4012  8888  8888  1881»
        «4012, 8888, 8888, 1881»
        «４０１２ ８８８８ ８８８８ １８８１»
        «4012 8888 8888 1882»
        «9410-1234-5678-9013»
        «2223003122003222»
        «3714 496353 98431»
        «371449635398431»
        «3714 4963 5398 431»
        «3056 930902 5904»
        I paid for the order with «4012888888881881»
        card = «4012888888881881»
        카드번호 «1234 5678 1234 5678»
        카드 «1234567812345678»
    """,
    Kind.ACCOUNT: """
        신한 «110-555-072610»
        «110555072610» 신한
        «110555072610»보내줘 신한이야
        «3333-05-5507261»
        카카오 «3333055507261»
        하나 «555-910072-61007»
        기업 «555-072610-01-011»
        기업은행 «010-5550-7261-01»
        새마을금고 «9002 5550 7261 3»
        신한 «110 555 072610» 30만원
        계좌 «110.555.072610»
        은행 번호는 «55507201261007»
        계좌는 이거 «1002555072610» 택배 오면 줘
        주문 취소했더니 «1002555072610» 우리은행으로 준대
        my checking account is «000555072610»
        send the rent to «1002555072610» please
        routing number: «123456780»
        «DE89 3704 0044 0532 0130 00»
        «GB82WEST12345698765432»
    """,
}
HARMLESS = """
    중고차 18,500,000원
    통장에 48215730 남았어
    은행 대출 1284500000원
    계좌 잔고 1284573920
    상금 5000000000 받으면 뭐하지
    $2065550119 in debt
    은행 예약 2031-04-09 10:30
    카드 만든 날 2031.04.09 2031.05.09
    20310409-20310412 휴가
    202304091030
    09-04-2031 1030
    2019 2020 2021 2022
    1000 2000 3000 4000
    4000 5000 6000 7000
    4090 4080 4070 4060
    250 500 1000 ml
    call me between 1400-1600
    the war lasted 1950-1953, they called it
    6-4 3-6 7-6 6-2
    벤치 60-70-80-90-100-110
    은행 앞에서 산 로또 5 12 23 31 38 44
    1 2 3 4 5 6 7 8 9 10 11 12
    0 1 0 1 1 0 1 0 0 1 1
    version 10.0.26100.4351
    bank router is 192.168.100.101
    37.566535, 126.977969
    +37.566535 126.977969
    은행 위치 37.566535 126.977969
    2.718281828459045
    0.01055507261
    ISBN 9788955507261
    978-89-5550-726-1
    isbn 0-306-40615-2
    바코드 찍으니까 8801052072610 나와
    송장번호 6555-0726-1007
    우체국 택배 6555072610071
    운송장 655507261007 조회가 안 돼
    주문번호 2031040955507261
    주문번호 20310409-5550726
    order 113-5550726-1007261
    order number 206-555-0119
    tracking 9400 1000 0000 5550 7261 00
    1Z999AA10123456784
    쿠폰 1234-5678-9012-3456
    INV-2031-0409-5550
    사업자등록번호 555-07-26100
    https://example.com/status/1855507261007261007
    550e8400-e29b-41d4-a716-446655440000
    timestamp 1701021234567
    an int overflows past 2147483647
    45678 * 45219 = 2065513482
    +15000000000 gold
    고객센터 전화 1588-7261
    자살예방 상담 전화 1577-0199
    call 988 or 911
    zip 98101-2207
    @boram 내일 봐
    meet @ noon.then lunch
    icon@2x.png
    react@18.3.1
    apples 3@1.50
    골뱅이 소면 먹자
    look at that dot there
"""


def lines(block):
    return [line.strip(" ") for line in block.strip().split("\n")]


MARKED = [(kind, line) for kind, block in IDENTIFIERS.items() for line in lines(block)]


def typed(line):
    return re.sub("[«»]", "", line)


@pytest.mark.parametrize(("kind", "line"), MARKED)
def test_an_identifier_and_nothing_else_becomes_its_placeholder(kind, line):
    assert mask(typed(line)) == re.sub("«.*»", kind.value, line)


@pytest.mark.parametrize("line", lines(HARMLESS))
def test_other_numbers_are_left_alone(line):
    assert mask(line) == line


def test_the_permanent_log_loses_only_registration_and_card_numbers():
    for kind, line in MARKED:
        expected = re.sub("«.*»", kind.value, line) if kind in NEVER_STORED else typed(line)
        assert mask(typed(line), NEVER_STORED) == expected


NEIGHBOURS = {
    "010-5550-7261": Kind.PHONE,
    "010 5550 7261": Kind.PHONE,
    "01055507261": Kind.PHONE,
    "02-555-7261": Kind.PHONE,
    "+82 10 5550 7261": Kind.PHONE,
    "+1 206 555 0119": Kind.PHONE,
    "206-555-0119": Kind.PHONE,
    "870214-1000016": Kind.REGISTRATION,
    "8702141000016": Kind.REGISTRATION,
    "4012 8888 8888 1881": Kind.CARD,
    "4012888888881881": Kind.CARD,
    "110-555-072610": Kind.ACCOUNT,
    "ida@example.com": Kind.EMAIL,
}


@pytest.mark.parametrize("gap", [" ", ",", ", ", "/", "\n", "랑 "])
def test_neighbours_keep_their_own_digits(gap):
    for first, first_kind in NEIGHBOURS.items():
        for second, second_kind in NEIGHBOURS.items():
            assert mask(first + gap + second) == first_kind + gap + second_kind, (first, second)


FRAGMENTS = [
    *NEIGHBOURS,
    *"0159-. ,+()@a\n\u200b－９",
    "1234",
    "555072610071",
    "계좌",
    "카드",
    "주문",
    "call ",
    "공일공",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join) | st.text())
def test_masking_is_idempotent_and_only_swaps_stretches_for_placeholders(text):
    masked = mask(text)
    assert mask(masked) == masked
    kept = re.split("|".join(re.escape(kind) for kind in Kind), masked)
    assert re.fullmatch(".+".join(map(re.escape, kept)), text, re.DOTALL)
