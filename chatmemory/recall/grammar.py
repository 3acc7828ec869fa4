"""The closed classes of English and Korean that recall needs. None of them is about a topic."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FIRST_PERSON = _words("i my mine myself 나 난 내 내가 나는 나도 저는 제 제가 저도")
SECOND_PERSON = _words("you your yours yourself 너 넌 네가 니가 니 너는 너도 너의")
REMEMBERING = _words("remember recall know 기억 기억나 기억해 기억하지 알아 알지")  # "do you…" asks of no speaker
JOINING = _words("and or nor &")
POINTERS = _words("it that those he him she her they them there 그 그거 그게 그건 그걸 그것 거기 걔 걔가 걔는 그때")
ASKING_WHEN = _words("when 언제 언제야 언제였지 언제부터 며칠")
QUESTION_WORDS = ASKING_WHEN | _words("""
    what which who whom whose where why how
    뭐 뭘 뭐가 뭐야 뭐라고 뭐였지 무슨 어느 어떤 어디 어디서 누구 누가 왜 몇 어떻게 어때
""")
INTERJECTIONS = _words("""
    oh ah wow hey hi hello bye ok okay yes yeah yep nope hmm lol lmao haha hahaha hehe thanks thank please
    응 응응 웅 어 아 오 와 우와 음 흠 헐 대박 그래 그렇구나 맞아 아니 네 넵 예 오케이
    안녕 안녕하세요 고마워 고마워요 감사합니다 알겠어 하하 하하하 헤헤 히히
""")
_OTHERS = _words("""
    a an the this these some any each every all both either other another such no not nor
    me his himself hers herself its itself we us our ours their theirs here
    am is are was were be been being do does did done doing have has had having
    will would shall should can could may might must s t d m ll re ve don didn doesn isn wasn
    of in on at to for from by with about as into onto over up out off than and or but if so because then
    too very just also really
    날 나를 나랑 나한테 저 널 너를 너랑 너한테 이 이거 저거 이게 이건 여기 것 거 게 수 좀 또 더 다 잘 안 못
    그리고 그래서 근데 그런데 그럼 그냥 진짜 정말 너무 했어 했지 됐어 됐지 있어
""")
FUNCTION_WORDS = FIRST_PERSON | SECOND_PERSON | POINTERS | QUESTION_WORDS | INTERJECTIONS | _OTHERS

TIME_WORDS = _words("""
    yesterday today tonight tomorrow ago last next recently since week weeks weekend month months year years
    monday tuesday wednesday thursday friday saturday sunday
    어제 오늘 내일 모레 그저께 지난 지난주 지난주에 지난달 지난달에 작년 작년에 내년 내년에 다음 주말 주말에 이번
""")

# Irregular forms, which a stemmer can't join.
BASE_FORMS = {
    form: base
    for base, *forms in (
        entry.split("/")
        for entry in _words("""
            become/became begin/began/begun break/broke/broken bring/brought build/built buy/bought catch/caught
            choose/chose/chosen come/came draw/drew/drawn drink/drank drive/drove/driven eat/ate/eaten fall/fell
            feel/felt find/found fly/flew/flown forget/forgot get/got/gotten give/gave/given go/went/gone
            grow/grew/grown hear/heard hold/held keep/kept know/knew/known lose/lost make/made meet/met pay/paid
            ride/rode run/ran say/said see/saw/seen sell/sold send/sent sing/sang sleep/slept speak/spoke
            spend/spent swim/swam take/took/taken teach/taught tell/told think/thought wear/wore win/won
            write/wrote/written child/children foot/feet man/men tooth/teeth woman/women
        """)
    )
    for form in forms
}
