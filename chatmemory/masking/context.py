"""Reads the words around a number whose shape alone doesn't say what it is."""

import re
from typing import NamedTuple

from chatmemory.masking.kinds import Kind

_REACH_BEFORE, _REACH_AFTER = 48, 30

# Korean words take particles, so they match anywhere; English ones match whole.
_WORDS = {
    "HARMLESS": (
        r"(?:주문|송장|등기|예약|예매|접수|승인|거래|일련|제품|상품|모델|시리얼|쿠폰|수험|사건|인증|추적|배송|"
        r"택배|티켓|발권|고객|회원|당첨|복권|로또|특허|문서|관리|조회|사업자(?:등록)?) ?(?:번호|넘버|코드)|"
        r"송장|주문(?![한했하해할])|"
        r"(?:택배|배송)(?![비값료]| ?기사| ?아저씨)|대한통운|간선|한진|로젠|등기|바코드|쿠폰|기프티콘|상품권|"
        r"시리얼|코드|학번|사번|품번|점수|스코어|기록|조회수|경험치|체력|데미지|전투력|잔액|잔고|좌표|버전|타임스탬프|"
        r"시드|원주율|로또|정답|소수|인구|계산|최[대댓]값",
        r"(?:order|tracking|invoice|ticket|booking|confirmation|reference|ref|serial|case|model|receipt)"
        r"(?: (?:number|no|id))?|part (?:number|no)|isbn(?:-?1[03])?|barcode|ean|upc|sku|imei|uid|coupon|voucher|"
        r"code|key|score[ds]?|seed|version|build|timestamp|epoch|unix|balance|cj|fedex|usps|dhl|package|parcel|"
        r"population|prime|pi|damage|lottery|coordinates|int|integer|overflow(?:s|ed)?|ip",
    ),
    Kind.REGISTRATION.name: (
        r"(?:주민|외국인) ?(?:등록)? ?(?:번호|증)|주민 ?등록|민번|민증|등본|신분증|뒷자리",
        r"(?:resident|registration|social security)(?: number)?|rrn|ssn|arc",
    ),
    Kind.CARD.name: (
        r"카드(?!값| ?게임)(?: ?번호)?|법카|신카|체카|아멕스|비자",
        r"(?:card|visa|mastercard|amex|debit|credit|cc)(?: number)?",
    ),
    Kind.ACCOUNT.name: (
        r"계좌(?: ?번호)?|통장|(?:우리|하나|기업)?은행|(?:카카오|케이)?뱅크|입금|송금|이체|예금|적금|환불|월세|회비|"
        r"축의금|용돈|부[쳐쳤치]|[돈원] ?(?:보내|넣어)|"
        r"농협|신협|수협|축협|새마을|금고|우체국|증권|국민|신한|카뱅|케뱅|토스|씨티|"
        # Everyday words that name a bank only right beside the number.
        r"(?:우리|하나|기업|제일|산업|부산|대구|광주|전북|경남|카카오)(?=[ :]{0,2}(?:\d|$))|"
        r"(?:로|에) ?(?:보내|넣어|쏴)",
        r"(?:account|acct|a/c|routing|checking|savings)(?: number)?|bank|wire|transfer|deposit|"
        r"rent|refund|iban|kb|nh|ibk|"
        r"shinhan|woori|kookmin|hana|nonghyup|kakaobank|toss|chase|wells fargo",
    ),
    Kind.PHONE.name: (
        r"전화(?: ?번호)?|전번|폰(?: ?번호)?|연락|문자|팩스|왓츠앱|직통|(?<![가-힣])(?:내|제|새)?번호",
        r"(?:tele)?phone|tel|call(?:ed|ing|s)?|text(?:ed|ing)?|cell|mobile|landline|fax|dial|ring|whatsapp|reach|"
        r"contact|hmu|(?:my|his|her|their|our|new|old|[a-z]{1,12}'s) number",
    ),
}
# Capitals in square brackets are a placeholder, which must not explain the next number.
_ANY_WORD = "|".join(rf"(?P<{name}>(?=[가-힣])(?:{ko})|(?:{en})(?![a-z]))" for name, (ko, en) in _WORDS.items())
_CUE = re.compile(rf"\[[A-Z_]{{4,9}}\]|(?=[가-힣]|(?<![a-z])[a-z])(?:{_ANY_WORD})", re.IGNORECASE)
_UNIT = re.compile(
    r" ?(?:원(?![래하])|점(?!심)|개(?![인설])|명(?!의)|달러|엔화|유로|골드|포인트|코인|바이트|미터|킬로|%|"
    r"(?:won|krw|usd|dollars?|bucks|euros?|yen|gold|coins|points|pts|xp|hp|views|steps|people|times|years|"
    r"seconds|bytes|miles|km|kg|ms)(?![a-z']))",
    re.IGNORECASE,
)
_CURRENCY_OR_SUM = re.compile(r"(?:[$₩€£¥]|\d ?[=*×^] ?)$")


class Cue(NamedTuple):
    """A telling word. Its kind is None if it names something harmless, such as an order."""

    distance: int
    kind: Kind | None


def cues(text: str, start: int, end: int) -> list[Cue]:
    """The telling words around a number, the most telling first."""
    before = _CUE.finditer(text, max(0, start - _REACH_BEFORE), start)
    after = _CUE.finditer(text, end, end + _REACH_AFTER)
    found = [Cue(start - word.end(), Kind.__members__.get(word.lastgroup)) for word in before if word.lastgroup]
    for word in after:
        if word.lastgroup:
            # A label usually comes first, and a harmless word that follows must not outweigh any other.
            kind = Kind.__members__.get(word.lastgroup)
            found.append(Cue(2 * (word.start() - end) + (4 if kind else _REACH_BEFORE), kind))
    return sorted(found, key=lambda cue: cue.distance)


def is_quantity(text: str, start: int, end: int) -> bool:
    """Whether a currency sign, a sum or a unit makes the number an amount."""
    return bool(_CURRENCY_OR_SUM.search(text, max(0, start - 4), start) or _UNIT.match(text, end))
